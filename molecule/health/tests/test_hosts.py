"""One host is in trouble, or the inventory has lost one."""

import json

from tests.lab.layout import INVENTORY
from tests.support.cluster import assert_ingress_answers, flag, kubectl, modules, on, power_cycle, run, site
from tests.support.faults import assert_unhealthy, dropping, verify
from tests.support.playbooks import eventually


def test_a_finished_change_stays_although_a_worker_cannot_reach_the_api():
    with dropping("w2", "OUTPUT", "-p tcp --dport 6443"):
        done = site(scheduler_args={"v": "1"}).failed_with("this node cannot reach its cluster's API")
    assert flag("kube-scheduler", "v") == (["1"],) * 3
    assert [line.split()[0] for line in done.output.splitlines() if " failed=1 " in line] == ["w2"]
    assert on("cp1", "ls /var/lib/portside/checkpoint.json || true") == ""
    kubectl("wait", "--for=condition=Ready", "node/w2", "--timeout=120s")
    site().succeeded()


def test_a_node_that_the_inventory_lacks_is_named_with_the_command_that_removes_it():
    content = json.loads(INVENTORY.read_text())
    del content["all"]["children"]["workers"]["hosts"]["w2"]
    (shorter := INVENTORY.with_name("without-w2.yml")).write_text(json.dumps(content))
    for done in (site("--check", inventory=shorter), verify(inventory=shorter)):
        assert "The cluster has the Node w2, which the inventory does not" in done.succeeded().text
        assert "portside.k8s.remove_node -e portside_remove_nodes=w2 -e portside_confirm=true" in done.text


def test_a_full_disk_is_named_with_its_path():
    folder = "/var/lib/portside"
    on("w1", f"cp -a {folder} /tmp/state; mount -t tmpfs -o size=2m full {folder}; cp -a /tmp/state/. {folder}")
    on("w1", f"cat /dev/zero >{folder}/ballast || true")
    try:
        (result,) = modules("w1", ("node_proxy", {"no_proxy": "other.example.com"}))
        assert f"{folder}/proxy.json cannot be written: No space left on device" in result["msg"]
        site().failed_with(f"w1: the disk of {folder} is full", "No host was changed")
        assert_unhealthy(verify(), f"the disk of {folder} is full")
    finally:
        on("w1", f"umount {folder}; rm -r /tmp/state")


def test_an_etcd_that_has_started_without_its_disk_is_named_and_not_backed_up(tmp_path):
    on("cp1", "systemctl stop kubelet; pkill -x etcd; sleep 2; mv /var/lib/etcd /var/lib/etcd-disk")
    try:
        power_cycle("cp1")
        eventually(lambda: on("cp1", "curl -fsk https://localhost:6443/livez"), 120)
        cause = ("etcd has started without the cluster's data, as /var/lib/etcd was empty", "it is not mounted")
        assert "Forbidden" not in site().failed_with(*cause).text
        assert_unhealthy(verify(), *cause)
        run("playbooks/backup.yml", snapshot=str(tmp_path / "empty.tar.gz")).failed_with(*cause)
    finally:
        on(
            "cp1",
            "systemctl stop kubelet; pkill -x etcd; sleep 2; rm -r /var/lib/etcd; mv /var/lib/etcd-disk /var/lib/etcd",
        )
        power_cycle("cp1", "w1", "w2")
        eventually(lambda: assert_ingress_answers("cp1", "w1", "w2"), 240)
