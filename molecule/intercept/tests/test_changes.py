"""Repair, rotate and remove the proxy, in order, while the app's pods keep running."""

import base64
import re

import pytest
import yaml

from tests.lab import pki, squid
from tests.support.cluster import (
    KUBECONFIG,
    apiserver_pid,
    assert_ingress_answers,
    diagnose,
    environment,
    fingerprints,
    holders_of,
    kubectl,
    modules,
    on,
    pid,
    pod_proxy_variables,
    proxy_log,
    publish,
    pull,
    restart_squid,
    site,
)
from tests.support.playbooks import eventually
from tests.support.webhooks import assert_apiserver_calls_out

HOSTS = ("cp1", "w1")
UNITS = ("containerd", "kubelet")
# It is a part of admin.conf, of kubernetes-admin and of kubeadm's output.
NEW_PASSWORD = "admin"
MANIFEST_URL = "https://github.com/example/app/releases/download/v1.0.0/app.yml"
BUNDLE = "/etc/ssl/certs/ca-certificates.crt"


@pytest.fixture(scope="module")
def app():
    return on("w1", "pgrep -x httpd")


@pytest.fixture(autouse=True)
def the_app_keeps_running(app):
    yield
    assert on("w1", "pgrep -x httpd") == app


@pytest.fixture(scope="module")
def new_ca(tmp_path_factory):
    certificate = tmp_path_factory.mktemp("ca") / "rotated.crt"
    pki.make_ca(certificate)
    return certificate


@pytest.fixture
def rotated(new_ca):
    return {"ca_certificates": new_ca.read_text(), "proxy_password": NEW_PASSWORD}


def starts(host, unit):
    return on(host, f"journalctl --output=cat UNIT={unit}.service").count(f"Started {unit}")


def test_diagnose_shows_stale_and_captured_values_and_site_repairs_them():
    old = apiserver_pid()
    on("cp1", "sed -i s/,.svc,/,/ /etc/kubernetes/manifests/kube-apiserver.yaml")

    def restarted():
        assert apiserver_pid() != old
        kubectl("get", "--raw=/readyz")

    eventually(restarted, 120)
    capture = "HTTPS_PROXY=http://svc:captured@old.example.com:8080 no_proxy=10.0.0.0/8 kubeadm"
    stored = kubectl("get", "configmap/kubeadm-config", "-n", "kube-system", "-o=jsonpath={.data.ClusterConfiguration}")
    on("cp1", f"cat >/run/cluster.yml; {capture} init phase control-plane scheduler --config=/run/cluster.yml", stored)
    on("cp1", f"{capture} upgrade node phase addon kube-proxy")

    def captured():
        for program, host in (("kube-scheduler", "cp1"), ("kube-proxy", "cp1"), ("kube-proxy", "w1")):
            assert "HTTPS_PROXY" in pod_proxy_variables(program, host)

    eventually(captured, 120)
    on("w1", "sed -i s/:3130/:3128/ /etc/kubernetes/proxy.env; systemctl restart kubelet")
    before = fingerprints(HOSTS)
    report = diagnose().output
    assert fingerprints(HOSTS) == before
    assert "cp1: kube-apiserver: NO_PROXY, no_proxy: lacks .svc" in report
    assert "cp1: kube-scheduler: HTTPS_PROXY: http://********@old.example.com:8080, but should not be set" in report
    assert "cp1, w1: kube-proxy: HTTPS_PROXY" in report
    assert re.search(r"w1: kubelet: HTTPS_PROXY, https_proxy: \S+:3128, not \S+:3130", report)
    assert "containerd:" not in report

    run = site("--diff", "-vvv").succeeded()
    assert not re.search(":captured|w0rd", report + run.output)
    assert ".svc" in pod_proxy_variables("kube-apiserver")["NO_PROXY"].split(",")
    assert pod_proxy_variables("kube-scheduler") == pod_proxy_variables("kube-proxy", "w1") == {}
    assert "No problems found" in diagnose().output

    def forgotten():
        assert ":captured" not in kubectl("get", "pods,daemonsets,controllerrevisions", "-A", "-o", "yaml")

    eventually(forgotten)


def test_dropping_a_ca_that_the_proxy_still_uses_is_refused(new_ca):
    before = fingerprints(HOSTS)
    for listed in ([new_ca.read_text()], []):
        site(ca_certificates=listed).failed_with("is still needed for", "allow_irreversible", "Nothing was changed")
    (result,) = modules("w1", ("node_proxy", {"ca_certificates": [], "check_urls": ["https://registry.k8s.io/v2/"]}))
    assert "is still needed for registry.k8s.io" in result["msg"]
    assert fingerprints(HOSTS) == before
    pull("old-ca")


def test_dropping_it_on_purpose_is_a_warning(new_ca):
    run = site("--check", ca_certificates=[new_ca.read_text()], allow_irreversible=True).succeeded()
    assert "unknown CA" in run.text
    assert "unknown CA" in {row[1] for row in diagnose(ca_certificates=[]).rows}


def test_a_rotated_ca_is_trusted_at_once_and_the_old_one_no_longer(new_ca):
    on("gateway", "cat >/etc/squid/intercept.key", stdin=new_ca.with_suffix(".key").read_text())
    restart_squid("cat >/etc/squid/intercept.crt", stdin=new_ca.read_text())
    before = [pid(host, "containerd") for host in HOSTS]
    site(ca_certificates=[new_ca.read_text()]).succeeded()
    for host, old in zip(HOSTS, before, strict=True):
        assert pid(host, "containerd") != old
        bundle = on(host, f"cat {BUNDLE}")
        assert (new_ca.read_text() in bundle, pki.INTERCEPTING_CA.read_text() in bundle) == (True, False)
    pull("new-ca")
    assert_apiserver_calls_out()
    assert on("cp1", "cat /etc/kubernetes/proxy-ca/*") == new_ca.read_text()


def test_a_rotated_password_reaches_every_reader_and_the_old_one_goes(rotated):
    restart_squid("cat >/etc/squid/users", stdin=squid.accounts_file({"svc": NEW_PASSWORD}))
    seen = len(proxy_log())
    publish(MANIFEST_URL, {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "from-a-url"}})
    dry_run = site("--check", "--diff", "-vvv", **rotated, manifests=[MANIFEST_URL]).succeeded()
    assert "from-a-url" in dry_run.text
    assert "Proxy Authentication Required" not in dry_run.text
    run = site("--diff", "-vvv", **rotated).succeeded()
    secrets = f"w0rd|svc:{NEW_PASSWORD}|{base64.b64encode(b'svc:admin').decode()}"
    assert not re.search(secrets, dry_run.output + run.output)
    assert "/.portside/admin.conf" in run.output
    pull("new-password")
    on("w1", "apt-get update --error-on=any")
    assert_apiserver_calls_out()
    assert "407" not in [row.status for row in proxy_log()[seen:]]
    assert holders_of("w1", "p@ss%w0rd", "p%40ss%25w0rd") == {}
    assert site(**rotated).succeeded().changed == {"cp1": 0, "w1": 0}


def test_the_controllers_kubeconfig_can_go_through_a_proxy(rotated):
    url = f"http://svc:{NEW_PASSWORD}@10.99.0.1:3128"
    run = site("--diff", "-vvv", **rotated, kubeconfig_proxy_url=url).succeeded()
    assert url not in run.output
    assert yaml.safe_load(KUBECONFIG.read_text())["clusters"][0]["cluster"]["proxy-url"] == url
    assert "proxy-url" not in on("cp1", "cat /etc/kubernetes/admin.conf")
    assert "w1" in kubectl("get", "nodes")

    def logged():
        assert ("10.99.0.2", "10.99.0.11:6443") in [(row.client, row.url) for row in proxy_log()]

    eventually(logged)


def test_removing_the_settings_removes_our_files_with_one_restart(new_ca):
    before = {(host, unit): starts(host, unit) for host in HOSTS for unit in UNITS}
    removed = {"http_proxy": "", "https_proxy": "", "ca_certificates": [], "proxy_components": []}
    site(**removed).succeeded()
    assert {place: starts(*place) - count for place, count in before.items()} == dict.fromkeys(before, 1)
    for host in HOSTS:
        assert on(host, "grep -rl proxy.example.com:31 /etc /usr/local /var/lib/portside || true") == ""
        assert on(host, "find /etc /usr/local -name '*-proxied' -o -name 'portside-*.crt' -o -name proxy-ca") == ""
        assert new_ca.read_text() not in on(host, f"cat {BUNDLE}")
        for unit in UNITS:
            assert not [name for name in environment(host, unit) if name.lower().endswith("_proxy")]
    assert pod_proxy_variables("kube-apiserver") == {}
    assert "proxy-url" not in KUBECONFIG.read_text()
    assert_ingress_answers(*HOSTS)
    assert site(**removed).succeeded().changed == {"cp1": 0, "w1": 0}
