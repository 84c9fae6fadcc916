"""Before the build: diagnosis, and each way in which a proxy stops a run."""

import pytest

from tests.support.cluster import diagnose, fingerprints, modules, proxy_log, restart_squid, site

HOSTS = ("cp1", "w1")
PROXY = "http://proxy.example.com:3130"
KUBEADM = "https://dl.k8s.io/release/v1.34.3/bin/linux/amd64/kubeadm"


@pytest.fixture(autouse=True)
def nothing_changes():
    before = fingerprints(HOSTS)
    yield
    assert fingerprints(HOSTS) == before


def test_diagnose_has_a_row_for_each_node_and_url():
    run = diagnose()
    assert {row[1] for row in run.rows} == {"ok"}
    assert {(host, "ok", PROXY, "https_proxy", KUBEADM) for host in HOSTS} <= set(run.rows)
    assert [(row[0], row[2]) for row in run.rows if "InRelease" in row[4]] == [
        ("cp1", "http://proxy.example.com:3128"),
        ("w1", "http://proxy.example.com:3129"),
    ]
    assert [row[0] for row in run.rows if "kube-apiserver" in row[4]] == ["cp1"]
    allowed = run.output.partition("to allow:\n")[2].partition("\n\n")[0].split()
    assert {"dl.k8s.io", "cdn.dl.k8s.io", "github.com", "mirror.example.com", "registry.k8s.io"} <= set(allowed)
    assert "curl knows no ports" in run.output
    assert "No problems found" in run.output


def test_diagnose_names_each_outcome_and_the_rule_that_led_there():
    run = diagnose("-vvv", ca_certificates=[], no_proxy="github.com", manifests=["http://nowhere.example.com/a.yml"])
    assert ("w1", "unknown CA", PROXY, "https_proxy", KUBEADM) in run.rows
    assert {row[1:4] for row in run.rows if "github.com" in row[4]} == {
        ("name lookup", "direct", "github.com in no_proxy")
    }
    assert [row[:2] for row in run.rows if "nowhere" in row[4]] == [("cp1", "name lookup")]
    assert "add its CA to ca_certificates" in run.output
    assert "w0rd" not in run.output


def test_diagnose_sends_a_wrong_password_once_from_each_node():
    seen = len(proxy_log())
    run = diagnose(proxy_password="wr0ng")
    assert {row[1] for row in run.rows} == {"407", "not asked"}
    assert sorted(row.client for row in proxy_log()[seen:] if row.status == "407") == ["10.99.0.11", "10.99.0.21"]


def test_an_unknown_ca_is_named_with_the_proxy_and_the_url():
    site(ca_certificates=[]).failed_with("unknown CA", PROXY, KUBEADM, "ca_certificates")


def test_a_wrong_password_is_named_and_tried_once():
    seen = len(proxy_log())
    site(proxy_password="wr0ng").failed_with("407", PROXY, KUBEADM)
    assert sorted(row.client for row in proxy_log()[seen:] if row.status == "407") == ["10.99.0.11", "10.99.0.21"]


def test_a_forbidden_registry_stops_the_run_before_anything_is_installed():
    restart_squid(r"sed -i '1i acl banned dstdomain -n registry.k8s.io\nhttp_access deny banned' /etc/squid/squid.conf")
    try:
        run = site().failed_with("403", PROXY, "https://registry.k8s.io/v2/", "administrator")
    finally:
        restart_squid("sed -i /banned/d /etc/squid/squid.conf")
    assert "Install packages" not in run.output


def test_a_proxied_pod_needs_consent_to_the_password():
    site(proxy_expose_credentials=False).failed_with("portside_proxy_expose_credentials: true")


def test_node_proxy_refuses_a_no_proxy_that_is_too_long_and_writes_nothing():
    entries = [f"host{number}.example.com" for number in range(7000)]
    (result,) = modules("w1", ("node_proxy", {"https_proxy": PROXY, "no_proxy": entries}))
    assert "Linux would refuse" in result["msg"]
