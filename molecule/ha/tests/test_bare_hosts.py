"""The first build is killed twice. The run that follows must finish it."""

from tests.support.cluster import on, site
from tests.support.life import kill_module


def test_init_is_killed_once_its_etcd_runs_and_then_a_workers_join():
    def has_begun():
        return on("cp1", "pgrep -x etcd || true") and kill_module("cp1", "kubeadm init --config")

    assert not site(kill_when=has_begun).ok
    authority = on("cp1", "cat /etc/kubernetes/pki/ca.crt")

    second = site(kill_when=lambda: kill_module("w1", "kubeadm join --config"))
    assert not second.ok
    assert "Join the workers" in second.output
    assert on("cp1", "cat /etc/kubernetes/pki/ca.crt") == authority
