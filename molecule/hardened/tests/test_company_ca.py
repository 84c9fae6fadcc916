"""A cluster that was built on the company's intermediate CA, which test_bare_hosts.py has made."""

import subprocess

import pytest

from tests.support import company, identity
from tests.support.cluster import ARTIFACTS, NODES, api, fingerprints, holders_of, kubectl, on, run, site
from tests.support.playbooks import eventually

HOSTS = ("cp1", "w1")
ID = "/etc/kubernetes/pki/portside-cluster-id"


def test_each_node_trusts_the_intermediate_alone_and_has_a_certificate_from_it():
    for host in HOSTS:
        assert on(host, "cat /etc/kubernetes/pki/ca.crt") == company.load("cluster").cert
        issuer = on(host, "openssl x509 -noout -issuer -in /var/lib/kubelet/pki/kubelet-client-current.pem")
        assert "Example Cluster" in issuer


def test_a_certificate_from_the_intermediate_logs_in_and_one_from_the_root_does_not(tmp_path):
    def status(issuer):
        cert, key = company.save("ann", company.administrator(company.load(issuer)), tmp_path)
        login = (f"--cacert {company.FOLDER}/chain.crt --cert {cert} --key {key}").split()
        url = f"https://{NODES['cp1']}:6443/api/v1/nodes"
        return subprocess.check_output(["curl", "-so/dev/null", "-w%{http_code}", *login, url], text=True)

    assert (status("cluster"), status("root")) == ("200", "401")


def test_pythons_client_accepts_the_controllers_kubeconfig():
    assert {node.metadata.name for node in api().list_node().items} >= set(HOSTS)


def test_the_key_is_in_one_file_on_the_control_plane():
    line = company.load("cluster").key.splitlines()[2]
    assert holders_of("cp1", line) == {"/etc/kubernetes/pki/ca.key": "600"}
    assert holders_of("w1", line) == {}
    assert not [path for path in ARTIFACTS.iterdir() if path.is_file() and line in path.read_text()]


def test_dropping_the_setting_changes_nothing():
    assert set(site(cluster_ca="").succeeded().changed.values()) == {0}


def test_another_ca_is_refused_before_any_change():
    before = fingerprints(HOSTS)
    other = company.issue("CN=Other", company.load("root"))
    site(cluster_ca=other.setting()).failed_with("the cluster on cp1 has another CA", "No host was changed.")
    assert fingerprints(HOSTS) == before


def test_a_worker_of_another_cluster_with_the_same_ca_is_not_reset():
    own = on("w1", f"cat {ID}")
    assert own == on("cp1", f"cat {ID}")
    on("w1", f"echo 0123456789abcdef >{ID}")
    try:
        done = run("playbooks/reset.yml", "--check", confirm=True)
    finally:
        on("w1", f"cat >{ID}", stdin=own)
    done.failed_with("w1: it belongs to the cluster", "ID 0123456789abcdef", f"ID {own.strip()}")


@pytest.mark.parametrize("has_same_key", [False, True])
def test_a_restore_refuses_any_but_the_backups_ca_and_stops_nothing(tmp_path, has_same_key):
    archive, running = tmp_path / "backup.tar.gz", on("cp1", "pgrep -x kube-apiserver")
    run("playbooks/backup.yml", snapshot=str(archive)).succeeded()
    key = company.load("cluster").private if has_same_key else None
    other = company.issue("CN=Example Cluster", company.load("root"), key=key)
    done = run("playbooks/restore.yml", snapshot=str(archive), confirm=True, cluster_ca=other.setting())
    done.failed_with("cluster_ca: the backup has another " + ("certificate for this key" if has_same_key else "CA"))
    assert on("cp1", "pgrep -x kube-apiserver") == running


def test_the_manuals_block_gives_pods_the_chain():
    def pods_trust(*pairs):
        published = kubectl("get", "configmap", "kube-root-ca.crt", r"-ojsonpath={.data.ca\.crt}")
        assert published == "".join(pair.cert for pair in pairs)

    settings = identity.manual_settings("root-ca-file")
    settings["control_plane_files"][0]["src"] = str(company.FOLDER / "chain.crt")
    try:
        site(**settings).succeeded()
        eventually(lambda: pods_trust(company.load("root"), company.load("cluster")))
    finally:
        site().succeeded()
    eventually(lambda: pods_trust(company.load("cluster")))
