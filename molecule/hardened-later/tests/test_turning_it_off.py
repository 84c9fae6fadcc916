"""The cluster loses the hardening profile, and its Secrets stay encrypted."""

from tests.support.backups import restore
from tests.support.cluster import hello_pods, kubectl, kubelet_runs_with, on, site
from tests.support.hardening import FLAGS, assert_it_works, modes, privileged_pod, server, stored_secret
from tests.support.life import flag_on

PLANES = ["cp1", "cp2", "cp3"]


def test_all_but_the_encryption_is_taken_back():
    site(allow_irreversible=True).succeeded()
    for host in PLANES:
        assert [flag_on(host, name) for name in FLAGS["kube-apiserver"]] == [[]] * 7
        kubectl("create", "--dry-run=server", "-f-", server(host), stdin=privileged_pod("allowed"))
        assert modes(host, "/var/lib/etcd") == ["700 root:root"]
        assert on(host, "getent passwd etcd || getent group etcd || ls -d /etc/kubernetes/hardening || true") == ""
    assert not kubelet_runs_with("w1").get("serverTLSBootstrap")
    assert "Hello from" in kubectl("logs", hello_pods()[0].metadata.name)
    kubectl("create", "secret", "generic", "new", "--from-literal=key=value")
    assert "k8s:enc:secretbox:v1:key2:" in stored_secret("cp2", "new")
    assert set(site().succeeded().changed.values()) == {0}
    site(encrypt_secrets=False).failed_with("portside_allow_irreversible")


def test_a_backup_from_before_the_rotation_is_restored_with_its_own_key():
    restore().succeeded()
    assert kubectl("get", "secrets", "-oname").split() == ["secret/busy", "secret/old"]
    for host in PLANES:
        assert kubectl("get", "secret", "old", "-ojsonpath={.data.key}", server(host)) == "dmFsdWU="
    assert "k8s:enc:secretbox:v1:key1:" in stored_secret("cp3", "old")
    assert_it_works("cp3", "w1")
    assert set(site().succeeded().changed.values()) == {0}
