"""The cluster that was built through the intercepting proxy."""

import base64
import json

import pytest

from tests.lab import pki
from tests.support.cluster import (
    assert_ingress_answers,
    diagnose,
    environment,
    hello_pods,
    kubectl,
    on,
    pod_proxy_variables,
    proxy_log,
    publish,
)
from tests.support.playbooks import eventually
from tests.support.webhooks import assert_apiserver_calls_out, refusal_by_webhook

PROXY = "http://svc:p%40ss%25w0rd@proxy.example.com:3130"
WEBHOOK = """
import http.server, json, ssl
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        review["response"] = {"uid": review.pop("request")["uid"], "status": {"message": "the webhook says no"}}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(review).encode())
server, tls = http.server.HTTPServer(("", 9443), Handler), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("/run/hook.pem")
server.socket = tls.wrap_socket(server.socket, server_side=True)
server.serve_forever()
"""


def test_the_ingress_answers():
    assert_ingress_answers("cp1", "w1")


def test_the_proxy_read_our_downloads_and_containerds_pulls():
    for address in ("10.99.0.11", "10.99.0.21"):
        urls = " ".join(
            row.url for row in proxy_log() if (row.client, row.status, row.port) == (address, "200", "3130")
        )
        assert "https://dl.k8s.io/release/v1.34.3/bin/linux/amd64/kubelet " in urls
        assert "https://registry.k8s.io/v2/kube-proxy/blobs/" in urls


def test_each_host_has_its_own_proxy_for_http():
    assert [environment(host, "containerd")["HTTP_PROXY"][-4:] for host in ("cp1", "w1")] == ["3128", "3129"]
    packages = {(row.client, row.port) for row in proxy_log() if row.url.endswith(".deb")}
    assert packages == {("10.99.0.11", "3128"), ("10.99.0.21", "3129")}


def test_the_system_store_trusts_the_proxy():
    url = "https://dl.k8s.io/release/v1.34.3/bin/linux/amd64/kubeadm.sha256"
    assert "CN=lab-intercept" in on("w1", f"set -a; . /etc/kubernetes/proxy.env; curl -fsSv {url} 2>&1")


def test_kubectl_proxied_applies_a_url_that_plain_kubectl_cannot_reach():
    url = "https://raw.githubusercontent.com/example/map.json"
    publish(url, {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "proxied"}})
    with pytest.raises(AssertionError, match=r"raw\.githubusercontent\.com was refused"):
        on("cp1", f"kubectl --kubeconfig=/etc/kubernetes/admin.conf apply -f {url}")
    assert on("cp1", f"HTTPS_PROXY=http://127.0.0.1:9 kubectl proxied apply -f {url}") == "configmap/proxied created\n"
    assert "Use sudo" in on("cp1", "su ops -c 'kubectl proxied get nodes' 2>&1 || true")


def test_only_the_named_pod_has_the_proxy():
    assert pod_proxy_variables("kube-apiserver")["HTTPS_PROXY"] == PROXY
    for program in ("kube-controller-manager", "kube-scheduler", "kube-proxy", "etcd"):
        assert pod_proxy_variables(program) == {}
    assert "proxy.example.com" not in kubectl("get", "configmaps", "--all-namespaces", "-o", "yaml")


def test_the_api_server_trusts_the_proxy():
    assert_apiserver_calls_out()


def test_a_webhook_in_the_cluster_is_called_directly(tmp_path):
    pki.issue(tmp_path / "hook.crt", ["hook.default.svc"])
    on("w1", "cat >/run/hook.pem", stdin="".join((tmp_path / name).read_text() for name in ("hook.crt", "hook.key")))
    on("w1", "cat >/run/hook.py; systemd-run --unit=hook python3 /run/hook.py", stdin=WEBHOOK)
    common = {"apiVersion": "v1", "metadata": {"name": "hook"}}
    service = {**common, "kind": "Service", "spec": {"ports": [{"port": 443, "targetPort": 9443}]}}
    subset = {"addresses": [{"ip": "10.99.0.21"}], "ports": [{"port": 9443}]}
    for item in (service, {**common, "kind": "Endpoints", "subsets": [subset]}):
        kubectl("apply", "-f", "-", stdin=json.dumps(item))
    client = {
        "service": {"name": "hook", "namespace": "default"},
        "caBundle": base64.b64encode(pki.PUBLIC_CA.read_bytes()).decode(),
    }

    def answered():
        assert "the webhook says no" in refusal_by_webhook(client)

    eventually(answered)
    assert not [row for row in proxy_log() if "hook.default" in row.url]


def test_logs_and_exec_work_without_the_proxy():
    name = hello_pods()[0].metadata.name
    assert kubectl("logs", name).startswith("Hello from")
    assert kubectl("exec", name, "--", "echo", "inside") == "inside\n"
    assert not [row for row in proxy_log() if row.url.startswith("10.")]


def test_apt_reaches_a_mirror_in_no_proxy_directly():
    source = "/etc/apt/sources.list.d/internal.list"
    on("w1", f"echo 'deb [trusted=yes] http://internal.example.com/trixie ./' >{source}")
    try:
        assert "internal.example.com/trixie ./ Packages" in on("w1", "apt-get update --error-on=any")
    finally:
        on("w1", f"rm {source}")
    assert not [row for row in proxy_log() if "internal.example.com" in row.url]


def test_diagnose_finds_no_problem():
    assert "No problems found" in diagnose().output
