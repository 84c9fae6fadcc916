"""The cluster that the manual's three tasks have built, and the proxy through single modules."""

import base64
import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.lab.layout import PROJECT
from tests.support.cluster import (
    PROXY_URL,
    api,
    apiserver_pid,
    environment,
    fetch_kubeconfig,
    hello_pods,
    kubectl,
    modules,
    on,
    pod_proxy_variables,
    proxy_log,
)
from tests.support.playbooks import eventually

OTHER_PROXY = "http://proxy.example.com:3129"


@pytest.fixture(scope="module", autouse=True)
def kubeconfig():
    fetch_kubeconfig()


def test_a_pod_on_the_worker_reaches_a_service_by_name():
    kubectl("wait", "--for=condition=Ready", "--timeout=120s", "node/cp1", "node/w1")
    kubectl("apply", "-f", PROJECT / "tests/lab/demo-app.yml")
    kubectl("rollout", "status", "--timeout=120s", "deployment/hello")
    pod = hello_pods()[0]
    assert (pod.spec.node_name, pod.status.pod_ip[:7]) == ("w1", "10.244.")
    request = ("wget", "-qO-", "-T3", "http://hello.default.svc.cluster.local")
    assert eventually(lambda: kubectl("exec", pod.metadata.name, "--", *request), 120).startswith("Hello from hello-")


def test_the_manifest_came_through_the_stored_proxy():
    assert ("10.99.0.11", "apps.example.com:443", "svc") in [(row.client, row.url, row.user) for row in proxy_log()]


def test_both_nodes_have_the_proxy_and_the_clusters_no_proxy():
    for host in ("cp1", "w1"):
        found = environment(host, "containerd")
        assert found["HTTPS_PROXY"] == PROXY_URL
        assert {"10.244.0.0/16", "10.112.0.0/12", "10.99.0.0/24", ".svc"} <= set(found["NO_PROXY"].split(","))


def test_the_token_ends_within_its_hour():
    data = api().read_namespaced_secret("bootstrap-token-abcdef", "kube-system").data
    left = datetime.fromisoformat(base64.b64decode(data["expiration"]).decode()) - datetime.now(UTC)
    assert timedelta(minutes=30) < left <= timedelta(hours=1)


def test_neither_the_password_nor_the_token_is_in_a_journal():
    for host in ("cp1", "w1"):
        journal = on(host, "journalctl --all --output=verbose")
        assert "ansible-portside.k8s.kubeadm_" in journal
        assert not re.search("w0rd|0123456789abcdef", journal)


def test_a_mistyped_token_is_explained_and_not_printed():
    (result,) = modules("cp1", ("kubeadm_init", {"token": "abcdef.Secret-Token"}))
    assert result["msg"].startswith("token: a token is 6 and 16")
    assert "Secret-Token" not in json.dumps(result) + on("cp1", "journalctl --all --output=verbose")


def test_apiserver_args_keeps_a_password_from_the_pod_unless_told_otherwise():
    before = apiserver_pid()
    (result,) = modules("cp1", ("apiserver_args", {"use_proxy": True}))
    assert "proxy_expose_credentials" in result["msg"]
    assert apiserver_pid() == before


def test_apiserver_args_gives_the_server_its_own_proxy_and_leaves_it_alone_afterwards():
    own = ("apiserver_args", {"https_proxy": OTHER_PROXY})
    given, again, without_options, init = modules("cp1", own, own, ("apiserver_args", {}), ("kubeadm_init", {}))
    assert given["restarted"]
    assert [result["changed"] for result in (again, without_options, init)] == [False] * 3
    assert pod_proxy_variables("kube-apiserver")["HTTPS_PROXY"] == OTHER_PROXY
    assert environment("cp1", "containerd")["HTTPS_PROXY"] == PROXY_URL
    assert "Hello from" in eventually(lambda: kubectl("logs", hello_pods()[0].metadata.name))

    (removed,) = modules("cp1", ("apiserver_args", {"use_proxy": False}))
    assert removed["restarted"]
    assert pod_proxy_variables("kube-apiserver") == {}


@pytest.mark.parametrize("password", ["admin", "e", "1", "true", "/etc/kubernetes"])
def test_a_password_that_occurs_in_the_result_does_not_corrupt_it(password):
    options = {"http_proxy": "", "https_proxy": OTHER_PROXY, "no_proxy": "*", "proxy_username": "svc"}
    (result,) = modules("cp1", ("kubeadm_init", {**options, "proxy_password": password}), arguments=["--check"])
    assert (result["kubeconfig"], result["endpoint"]) == ("/etc/kubernetes/admin.conf", "10.99.0.11:6443")
    assert "write /etc/kubernetes/proxy.env" in result["changes"]
