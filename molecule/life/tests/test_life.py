"""One cluster's life, from release 0.1.0 to its reset. Each test starts from the cluster that the one before leaves."""

import json
from urllib.parse import urlsplit

from tests.lab import layout
from tests.support import offline, playbooks
from tests.support.cluster import (
    ARTIFACTS,
    KUBECONFIG,
    SCENARIO,
    assert_ingress_answers,
    command,
    kubectl,
    labctl,
    on,
    proxy_log,
    run,
    site,
)
from tests.support.hardening import CIS, assert_hardened, assert_it_works, stored_secret
from tests.support.life import VIP, flag_on, holders, members, nodes, processes, replace_with_blank

FIRST_RELEASE = "0fc3538"
PLANES = ["cp1", "cp2", "cp3"]
HOSTS = [*PLANES, "w1"]
BACKUP = ARTIFACTS.with_name("backups") / "first-release.tar.gz"
NEW = {"kubernetes_version": "1.34.3"}


def containers():
    """Each pod's containers, by the IDs that a restart would change."""
    return kubectl("get", "pods", "--all-namespaces", "-ojsonpath={..containerStatuses[*].containerID}").split()


def secrets():
    return kubectl("get", "secrets", "-ojsonpath={range .items[*]}{.metadata.name}={.data.key} {end}").split()


def versions():
    kubelets = kubectl("get", "nodes", "-ojsonpath={..kubeletVersion}").split()
    return {*kubelets, json.loads(kubectl("get", "--raw=/version"))["gitVersion"]}


def served_certificate(host):
    return on(host, "openssl s_client -connect localhost:6443 </dev/null 2>/dev/null | openssl x509 -noout -serial")


def test_the_first_release_builds_the_cluster_and_backs_it_up(tmp_path):
    # In CI, root runs this in another user's checkout.
    git = ("git", "-c", f"safe.directory={layout.PROJECT}", "-C", layout.PROJECT)
    command(*git, "archive", f"--output={tmp_path}/release.tar", FIRST_RELEASE)
    command("tar", "-xf", tmp_path / "release.tar", "-C", tmp_path)

    def run_release(name, **variables):
        own = {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "collections")}
        arguments = (name, "-i", layout.INVENTORY, "-i", SCENARIO, "-vv")
        done = playbooks.playbook(*arguments, variables=variables, environment=own, cwd=tmp_path).succeeded()
        assert f"task path: {tmp_path}/" in done.output
        assert f"task path: {layout.PROJECT}/" not in done.output

    run_release("site.yml")
    kubectl("create", "secret", "generic", "before", "--from-literal=key=value")
    run_release("playbooks/backup.yml", portside_snapshot=str(BACKUP))
    kubectl("create", "secret", "generic", "after", "--from-literal=key=value")
    assert versions() == {"v1.33.4"}


def test_this_code_takes_it_over_and_nothing_restarts():
    before = containers(), processes(["cp1", "w1"])
    site().succeeded()
    assert (containers(), processes(["cp1", "w1"])) == before
    assert site().succeeded().changed == {"cp1": 0, "w1": 0}
    assert_ingress_answers("cp1", "w1")


def test_it_grows_to_three_control_planes():
    labctl("up", "cp2", "cp3")
    site().succeeded()
    assert (nodes(), members("cp3")) == (dict.fromkeys(HOSTS, True), PLANES)
    assert f"server: https://{VIP}:6443" in KUBECONFIG.read_text()
    assert_ingress_answers(*HOSTS)


def test_it_is_upgraded():
    run("playbooks/upgrade.yml", **NEW).succeeded()
    assert versions() == {"v1.34.3"}
    assert [flag_on(host, "event-ttl") for host in PLANES] == [["2h"]] * 3
    assert kubectl("get", "nodes", "--field-selector=spec.unschedulable=true", "-oname") == ""
    assert_ingress_answers(*HOSTS)


def test_the_control_plane_that_built_it_is_lost_and_replaced_from_an_offline_bundle():
    settings = {**NEW, "offline_bundle": str(layout.RUN / "bundle.tar"), "crictl": False}
    offline.write_bundle(**settings).succeeded()
    replace_with_blank("cp1")
    earlier = len(proxy_log())
    site(**settings).succeeded()
    sites = {urlsplit(row.url).hostname for row in proxy_log()[earlier:] if row.client == layout.address("cp1")}
    assert sites == {layout.PACKAGE_MIRROR}
    assert (nodes(), members("cp1")) == (dict.fromkeys(HOSTS, True), PLANES)
    assert secrets() == ["after=dmFsdWU=", "before=dmFsdWU="]
    assert_ingress_answers(*HOSTS)


def test_its_certificates_are_renewed():
    before = [*map(served_certificate, PLANES), KUBECONFIG.read_text()]
    run("playbooks/certificates.yml", **NEW).succeeded()
    after = [*map(served_certificate, PLANES), KUBECONFIG.read_text()]
    assert set(before).isdisjoint(after)
    assert "The cluster is healthy." in run("playbooks/verify.yml", **NEW).succeeded().text


def test_the_key_of_its_secrets_is_replaced():
    run("playbooks/rotate_key.yml", **NEW).succeeded()
    assert "k8s:enc:secretbox:v1:key2:" in stored_secret("cp2", "before")
    assert [on(host, "grep -c key1 /etc/kubernetes/pki/portside-encryption.json || true") for host in PLANES] == [
        "0\n"
    ] * 3
    assert secrets() == ["after=dmFsdWU=", "before=dmFsdWU="]


def test_the_first_releases_backup_is_restored_at_its_version():
    earlier = set((ARTIFACTS / "backups").glob("*.tar.gz"))
    run("playbooks/restore.yml", snapshot=str(BACKUP), confirm=True).succeeded()
    assert secrets() == ["before=dmFsdWU="]
    assert "k8s:enc:secretbox:v1:key1:" in stored_secret("cp3", "before")
    assert (versions(), nodes(), members("cp2")) == ({"v1.33.4"}, dict.fromkeys(HOSTS, True), PLANES)
    assert_ingress_answers(*HOSTS)
    (replaced,) = set((ARTIFACTS / "backups").glob("*.tar.gz")) - earlier
    assert json.loads(command("tar", "-xOf", replaced, "backup.json"))["kubernetes_version"] == "1.34.3"


def test_it_is_hardened():
    site(**CIS).succeeded()
    assert_hardened(*HOSTS)
    assert_it_works("w1")


def test_a_control_plane_is_removed():
    run("playbooks/remove_node.yml", remove_nodes="cp3", confirm=True).succeeded()
    assert (sorted(nodes()), members("cp1")) == (["cp1", "cp2", "w1"], ["cp1", "cp2"])
    assert len(holders(PLANES)) == 1
    assert_ingress_answers("cp1", "cp2", "w1")

    def published():
        addresses = kubectl("get", "ingress", "-ojsonpath={..loadBalancer.ingress[*].ip}").split()
        assert sorted(addresses) == ["10.99.0.11", "10.99.0.12", "10.99.0.21"]

    playbooks.eventually(published)


def test_a_reset_leaves_the_backups_and_nothing_else():
    run("playbooks/reset.yml", confirm=True).succeeded()
    for host in HOSTS:
        places = "/etc /opt /usr/local /usr/libexec /var/lib /run"
        assert on(host, f"find {places} -iname '*portside*' -o -name 'kube*' -o -name etcd") == ""
        assert on(host, "pgrep -l 'kube|etcd|containerd|keepalived' || true") == ""
    assert holders(PLANES) == []
    assert (KUBECONFIG.exists(), BACKUP.exists()) == (False, True)
    assert list((ARTIFACTS / "backups").glob("*.tar.gz"))
