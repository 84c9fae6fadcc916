"""From one control plane with no stable endpoint to three behind a floating address, and one more worker."""

import json
import re

from tests.lab.layout import INVENTORY
from tests.support.cluster import (
    KUBECONFIG,
    assert_ingress_answers,
    fingerprints,
    kubectl,
    labctl,
    on,
    site,
)
from tests.support.life import VIP, flag_on, holders, kill_module, members, nodes, processes, running

PLANES = ["cp1", "cp2", "cp3"]


def test_an_address_that_is_taken_is_refused_and_a_dry_run_changes_nothing():
    labctl("up", "cp2", "cp3")
    before = fingerprints(running())
    site(control_plane_vip="10.99.0.2").failed_with("portside_control_plane_vip 10.99.0.2 is taken")
    dry = site("--check", "--diff").succeeded()
    assert fingerprints(running()) == before
    assert f"point /etc/kubernetes/admin.conf at {VIP}:6443" in dry.text
    assert "kubeadm join" in dry.text


def test_a_join_that_is_killed_once_its_etcd_runs_is_finished():
    def has_begun(host):
        return on(host, "pgrep -x etcd || true") and kill_module(host, "kubeadm join --config")

    assert not site(kill_when=lambda: has_begun("cp2")).ok
    assert on("cp3", "ls /etc/kubernetes/manifests 2>/dev/null || true") == ""  # it waits for its turn
    site().succeeded()
    assert nodes() == dict.fromkeys([*PLANES, "w1"], True)
    assert members("cp3") == PLANES
    assert [flag_on(host, "audit-policy-file") for host in PLANES] == [["/etc/audit-policy/policy.yml"]] * 3
    assert_ingress_answers(*PLANES, "w1")


def test_nothing_points_at_the_first_control_plane_any_more():
    assert len(holders(PLANES)) == 1
    published = kubectl("get", "configmap", "cluster-info", "-nkube-public", "-ojsonpath={.data.kubeconfig}")
    proxy = kubectl("get", "configmap", "kube-proxy", "-nkube-system", "-oyaml")
    for text in (KUBECONFIG.read_text(), on("w1", "cat /etc/kubernetes/kubelet.conf"), published, proxy):
        assert re.findall(r"server: (\S+)", text) == [f"https://{VIP}:6443"]
    dns = kubectl("get", "pods", "-nkube-system", "-lk8s-app=kube-dns", "-ojsonpath={..nodeName}").split()
    assert len(set(dns)) == 2


def test_a_worker_joins_under_a_limit_and_nothing_restarts():
    kubectl("delete", "secrets", "-nkube-system", "--all")  # the killed run could not revoke its own
    before = processes(running())
    labctl("up", "w2")
    joined = site("--limit", "w2", "-vv").succeeded()
    assert nodes()["w2"]
    assert processes(before) == before
    assert not re.search(r"\b[a-z0-9]{6}\.[a-z0-9]{16}\b", joined.output)
    assert kubectl("get", "secrets", "-nkube-system", "-oname") == ""
    assert_ingress_answers("w2")


def test_a_reordered_inventory_changes_nothing():
    site().succeeded()
    before, content = processes(running()), json.loads(INVENTORY.read_text())
    for group in content["all"]["children"].values():
        group["hosts"] = dict(reversed(group["hosts"].items()))
    reordered = INVENTORY.with_name("reordered.yml")
    reordered.write_text(json.dumps(content))
    again = site(inventory=reordered).succeeded()
    assert set(again.changed.values()) == {0}
    assert "Make short-lived credentials for control planes" not in again.output
    assert processes(before) == before
