"""One backup, restored in place, and then onto other machines with another endpoint."""

import pytest

from tests.support.backups import BACKUP, restore
from tests.support.cluster import ARTIFACTS, assert_ingress_answers, fingerprint, kubectl, labctl, on, run, site
from tests.support.life import (
    VIP,
    assert_watchers_start_again,
    ensure_removed,
    etcdctl,
    members,
    nodes,
    processes,
    revision,
)
from tests.support.playbooks import eventually


@pytest.fixture(scope="module", autouse=True)
def one_worker():
    ensure_removed("w2")


def secrets():
    return kubectl("get", "secrets", "-ojsonpath={range .items[*]}{.metadata.name}={.data.key} {end}").split()


def test_a_backup_is_one_private_file_and_replaces_no_other():
    kubectl("create", "secret", "generic", "before", "--from-literal=key=value")
    kubectl("label", "node", "cp1", "by=hand")
    run("playbooks/backup.yml", "--check", snapshot=str(BACKUP)).succeeded()
    assert not BACKUP.parent.exists()
    for _ in range(2):
        run("playbooks/backup.yml", snapshot=str(BACKUP)).succeeded()
    assert [path.stat().st_mode & 0o777 for path in BACKUP.parent.glob("cluster.*")] == [0o600] * 2
    assert on("cp1", "find /home /root /tmp /var/lib -maxdepth 5 -name 'backup.tar*' -o -name '.portside-*'") == ""
    run("playbooks/backup.yml", snapshot=str(ARTIFACTS / "admin.conf")).failed_with("exists, and is no backup")
    kubectl("create", "secret", "generic", "after", "--from-literal=key=value")


def test_what_cannot_be_restored_is_refused_before_anything_is_stopped(tmp_path):
    before = processes(["cp1", "w1"]), fingerprint("cp1")
    (tmp_path / "cut").write_bytes(BACKUP.read_bytes()[:-100])
    restore(snapshot=tmp_path / "cut").failed_with("is damaged")
    restore(confirm=False).failed_with("portside_confirm=true")
    restore(pod_cidr="10.200.0.0/16", encrypt_secrets=False).failed_with(
        "a cluster with 10.244.0.0/16", "portside_encrypt_secrets: true"
    )
    restore("--limit", "cp1").failed_with("a restore needs every host")
    assert "kubeadm reset" in restore("--check", "--diff").succeeded().text
    assert (processes(["cp1", "w1"]), fingerprint("cp1")) == before


def test_in_place_the_data_goes_back_and_the_worker_keeps_running():
    worker = processes(["w1"])
    restore().succeeded()
    assert secrets() == ["before=dmFsdWU="]
    assert kubectl("get", "nodes", "-lby=hand", "-oname") == "node/cp1\n"
    assert processes(["w1"]) == worker
    kubectl("rollout", "restart", "deployment/hello")  # the kubelet must hear of it, although its watch is from later
    kubectl("rollout", "status", "deployment/hello", "--timeout=120s")
    assert_ingress_answers("cp1", "w1")


def test_a_second_restore_of_the_same_backup_repeats_no_revision_of_the_first():
    seen = revision()
    restore().succeeded()
    assert_watchers_start_again(seen)


def test_site_builds_no_second_cluster_when_the_control_plane_is_lost():
    labctl("remove", "cp1")
    labctl("up", "cp2", "cp3")
    site(control_plane_vip=VIP).failed_with(
        "w1: it belongs to a cluster that cp2 does not run", "portside.k8s.restore -e portside_snapshot=FILE"
    )


def test_an_object_is_there_after_every_node_is_replaced():
    labctl("remove", "w1")
    labctl("up", "w2")
    restore(control_plane_vip=VIP).succeeded()
    assert secrets() == ["before=dmFsdWU="]
    assert "k8s:enc:secretbox" in etcdctl("cp3", "get /registry/secrets/default/before")
    assert (nodes(), members("cp2")) == (dict.fromkeys(["cp2", "cp3", "w2"], True), ["cp2", "cp3"])
    eventually(lambda: assert_ingress_answers("cp2", "cp3", "w2"), 120)
    assert set(site(control_plane_vip=VIP).succeeded().changed.values()) == {0}


def test_reset_leaves_the_backup_and_nothing_else():
    run("playbooks/reset.yml", confirm=True, control_plane_vip=VIP).succeeded()
    for host in ("cp2", "cp3", "w2"):
        assert (
            on(host, "find /etc /opt /usr/local /usr/libexec /var/lib /run -iname '*portside*' -o -name 'kube*'") == ""
        )
        assert VIP not in on(host, "ip address; ps -eo args")
    assert BACKUP.exists()
