"""The profile after a restore, joins, an upgrade and a reset. The file before has restored the cluster."""

from tests.support import kube_bench
from tests.support.cluster import kubectl, labctl, on, run, site
from tests.support.hardening import assert_hardened, assert_it_works

HOSTS = ["cp1", "cp2", "w1", "w2"]
NEW = {"kubernetes_version": "1.34.3"}


def test_it_holds_after_a_restore_onto_blank_hosts():
    assert_hardened("cp1", "w1")
    assert_it_works("cp1", "w1")


def test_a_worker_and_a_control_plane_join_hardened():
    labctl("up", "cp2", "w2")
    site().succeeded()
    assert_hardened(*HOSTS)
    assert_it_works("cp2", "w2")
    assert set(site().succeeded().changed.values()) == {0}


def test_it_holds_after_an_upgrade():
    run("playbooks/upgrade.yml", **NEW).succeeded()
    assert kubectl("get", "nodes", "-ojsonpath={..kubeletVersion}").split() == ["v1.34.3"] * 4
    assert_hardened(*HOSTS)
    assert_it_works("cp1", "w2")


def test_every_scored_check_of_kube_bench_still_passes():
    assert {host: kube_bench.failing(host) for host in HOSTS} == {host: [] for host in HOSTS}


def test_a_reset_leaves_only_the_audit_log():
    run("playbooks/reset.yml", confirm=True).succeeded()
    for host in ("cp1", "cp2"):
        assert on(host, "getent passwd etcd || getent group etcd || find /etc/kubernetes /var/lib/etcd || true") == ""
        assert on(host, "ls /var/log/kubernetes") == "audit.log\n"
