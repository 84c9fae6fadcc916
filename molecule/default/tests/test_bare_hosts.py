"""Before the build: a dry run, and mistakes that must fail quickly. The build that follows is the corrected run."""

from tests.support.cluster import ARTIFACTS, NODES, fingerprints, on, proxy_log, site
from tests.support.marks import slow

RUNC = "https://github.com/opencontainers/runc/releases/download/v1.4.1/runc.amd64"


def test_a_node_that_ignores_the_proxy_gets_nothing():
    assert on("w1", "curl -sm 5 https://dl.k8s.io/ || echo unreachable") == "unreachable\n"


def test_check_mode_completes_and_changes_nothing():
    before = fingerprints(NODES)
    run = site("--check", "--diff").succeeded()
    assert all(run.changed[host] for host in NODES)
    assert "not checked: the kubeadm configuration" in run.text
    assert '"podSubnet": "10.244.0.0/16"' in run.text
    assert fingerprints(NODES) == before
    assert not ARTIFACTS.exists()


def test_a_wrong_password_is_tried_once_and_stored_nowhere():
    before, seen = fingerprints(NODES), len(proxy_log())
    run = site(proxy_password="wr0ng-secret").failed_with("407", "proxy.example.com:3128", "proxy_password")
    assert "wr0ng-secret" not in run.output
    assert sorted((row.client, row.status) for row in proxy_log()[seen:]) == [(a, "407") for a in NODES.values()]
    assert fingerprints(NODES) == before


@slow
def test_an_unreachable_proxy_is_named():
    site(https_proxy="http://proxy.example.com:9").failed_with("http://proxy.example.com:9", "the proxy is unreachable")


@slow
def test_the_default_service_cidr_is_refused_where_it_holds_the_nodes():
    site(service_cidr="10.96.0.0/12").failed_with("portside_service_cidr 10.96.0.0/12 contains the node address")


@slow
def test_a_missing_version_is_named_before_anything_is_installed():
    site(kubernetes_version="1.34.99").failed_with("kubernetes_version: kubeadm 1.34.99 is not published", "404")
    assert on("cp1", "ls /usr/local/bin; command -v iptables || true") == "kubectl-proxied\n"


def test_a_bad_checksum_installs_no_download():
    site(checksums={"runc": "0" * 64}).failed_with(f"checksum mismatch for {RUNC}", "checksums.runc")
    assert [on(host, "ls -A /usr/local/bin") for host in NODES] == ["kubectl-proxied\n"] * 3
