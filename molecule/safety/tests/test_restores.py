"""Restores on a bad day. Each test starts from the cluster that the one before leaves."""

import json

import pytest

from tests.lab.inventory import COREFILE
from tests.lab.layout import INVENTORY
from tests.support.backups import BACKUP, restore
from tests.support.cluster import ARTIFACTS, assert_ingress_answers, inventory_without_workers, kubectl, on, run, site
from tests.support.faults import SMALL_QUOTA, add_ballast, alarms, fill_etcd
from tests.support.life import assert_watchers_start_again, nodes, processes, replace_with_blank, revision

HOSTS = ["cp1", "w1", "w2"]


def kept_backups():
    return set((ARTIFACTS / "backups").glob("*.tar.gz"))


def test_a_backup_of_a_full_etcd_restores_to_a_working_cluster_after_a_backup_of_what_it_replaces():
    kubectl("create", "service", "nodeport", "web", "--tcp=80", "--node-port=30080")
    site(etcd_args=SMALL_QUOTA).succeeded()
    fill_etcd("history", with_history=True)
    run("playbooks/backup.yml", snapshot=str(BACKUP)).succeeded()
    on("cp1", "echo theirs >/etc/kubernetes/pki/oidc.crt")
    before = kept_backups()
    done = restore(etcd_args=SMALL_QUOTA).succeeded()
    assert (alarms("cp1"), add_ballast("restored")) == ([], True)
    assert_ingress_answers(*HOSTS)
    (replaced,) = kept_backups() - before
    assert str(replaced) in done.text
    assert on("cp1", "cat /etc/kubernetes/pki/oidc.crt") == "theirs\n"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"cni": "calico"}, "portside_cni cannot change from bridge"),
        ({"scheduler_args": {"v": "loud"}}, "kube-scheduler refuses its flags"),
        ({"apiserver_args": {"audit-policy-file": "/etc/none.yml"}}, "names /etc/none.yml, and this host has no such"),
        ({"node_port_reserved": [30080]}, "The backup's Service default/web has the node port 30080"),
    ],
    ids=["cni", "flag", "file", "port"],
)
def test_what_the_build_would_refuse_is_refused_before_anything_stops(settings, cause):
    before = processes(HOSTS)
    restore(**settings).failed_with(cause)
    assert processes(HOSTS) == before
    assert on("cp1", "ls -d /var/lib/portside/restore* || true") == ""


def test_another_cni_is_refused_although_no_worker_stays_that_runs_the_old_one(tmp_path):
    before = processes(HOSTS)
    refused = restore(inventory=inventory_without_workers(tmp_path / "hosts.yml"), cni="calico")
    assert processes(HOSTS) == before
    refused.failed_with("portside_cni cannot change from bridge", "No host was changed")


def test_a_backup_of_a_cluster_with_another_cni_is_refused(tmp_path):
    def record(cni):
        kubectl("patch", "configmap", "portside-add-ons", "-nkube-system", "-p", json.dumps({"data": {"cni": cni}}))

    # The lab cannot run flannel, so the backup gets only its record.
    record(json.dumps({"name": "flannel", "objects": []}))
    run("playbooks/backup.yml", snapshot=str(tmp_path / "flannel.tar.gz")).succeeded()
    record(None)
    before = processes(HOSTS)
    restore(snapshot=tmp_path / "flannel.tar.gz").failed_with("is bridge, and the backup is of a cluster with flannel")
    assert processes(HOSTS) == before


def test_a_blank_host_is_restored_although_the_corefile_has_changed_since():
    seen = revision()
    replace_with_blank("cp1")
    restore(corefile=COREFILE.replace("cache 30", "cache 20")).succeeded()
    assert_watchers_start_again(seen)
    assert "cache 20" in kubectl("get", "configmap", "coredns", "-nkube-system", "-oyaml")
    assert nodes() == dict.fromkeys(HOSTS, True)


def test_the_only_control_plane_gets_another_address_and_the_advice_keeps_its_data(tmp_path):
    def move(old, new):
        on("cp1", f"ip address del {old}/24 dev eth0; ip address add {new}/24 dev eth0")
        on("cp1", "ip route replace default via 10.99.0.1; pkill -x etcd || true")

    kubectl("create", "configmap", "newest")
    content = json.loads(INVENTORY.read_text())
    content["all"]["children"]["control_plane"]["hosts"]["cp1"]["ansible_host"] = "10.99.0.19"
    move("10.99.0.11", "10.99.0.19")
    INVENTORY.write_text(json.dumps(content))

    refused = site().failed_with("its address has changed: it joined with 10.99.0.11, and now has 10.99.0.19")
    assert "portside.k8s.backup`, and then `ansible-playbook" in refused.text
    assert "portside.k8s.restore -e portside_snapshot=FILE" in refused.text
    assert "node_address" not in refused.text.partition("its address")[2].partition("Origin")[0]
    run("playbooks/backup.yml", snapshot=str(tmp_path / "moved.tar.gz")).succeeded()
    restore(snapshot=tmp_path / "moved.tar.gz").succeeded()
    assert kubectl("get", "configmap", "newest", "-oname") == "configmap/newest\n"
    assert nodes() == dict.fromkeys(HOSTS, True)
