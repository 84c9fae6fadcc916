"""Changes to the running cluster, in order, with a refusal and a rollback."""

import json

import pytest

from tests.support.cluster import (
    NODES,
    apiserver_flag,
    apiserver_pid,
    assert_ingress_answers,
    environment,
    everywhere,
    fingerprint,
    fingerprints,
    kubectl,
    modules,
    on,
    proxy_log,
    publish,
    pull,
    site,
)
from tests.support.marks import slow
from tests.support.playbooks import eventually
from tests.support.ports import assert_answers

SERVICE_URL = "https://apps.example.com/low-port.json"
SERVICE = {
    "apiVersion": "v1",
    "kind": "Service",
    "metadata": {"name": "low-port"},
    "spec": {"type": "NodePort", "selector": {"app": "hello"}, "ports": [{"port": 8080, "nodePort": 81}]},
}
DOMAIN_PROXY = "http://CORP%5Csvc:a%40b@proxy.example.com:3129"
CHANGED = {
    "node_port_range": "80-32767",
    "apiserver_args": {"audit-log-maxage": 14},
    "https_proxy": DOMAIN_PROXY,
}


def survivors():
    """The processes of every pod that does not depend on the API server's staying up."""
    script = "pgrep -lx 'etcd|kube-proxy|coredns|traefik|httpd' --parent $(pgrep -d, containerd-shim)"
    return [on(host, script) for host in NODES]


def test_port_81_is_out_of_range_at_first():
    with pytest.raises(AssertionError, match="not in the valid range"):
        kubectl("create", "-f", "-", stdin=json.dumps(SERVICE))


@slow
def test_check_mode_shows_the_change_and_makes_none():
    before = fingerprint("cp1"), apiserver_pid()
    run = site("--check", "--diff", **CHANGED).succeeded()
    assert "+    - --service-node-port-range=80-32767" in run.output
    assert "restart containerd.service" in run.output
    assert (fingerprint("cp1"), apiserver_pid()) == before


def test_one_run_changes_the_range_a_flag_and_the_proxy_while_pods_keep_running():
    publish(SERVICE_URL, SERVICE)
    before = survivors()
    run = site("--diff", "-vvv", **CHANGED, manifests=[SERVICE_URL]).succeeded()
    assert apiserver_flag("service-node-port-range") == everywhere("80-32767")
    assert apiserver_flag("audit-log-maxage") == everywhere("14")
    assert survivors() == before
    assert "a%40b" not in run.output
    assert ":a@b" not in run.output


def test_a_service_answers_on_node_port_81():
    assert_answers(81, *NODES)


def test_credentials_in_the_url_authenticate_our_requests_and_containerd():
    found = environment("w1", "containerd")
    assert (found["HTTPS_PROXY"], found["HTTP_PROXY"][-5:]) == (DOMAIN_PROXY, ":3128")
    pull("pull")

    def logged():
        rows = [row for row in proxy_log() if row.port == "3129" and row.status == "200"]
        assert {"apps.example.com:443", "registry-1.docker.io:443"} <= {row.url for row in rows}
        assert {row.user.replace("\\\\", "\\") for row in rows} == {"CORP\\svc"}

    eventually(logged)


@slow
def test_bad_flags_and_a_narrower_range_are_refused_without_a_restart():
    before = apiserver_pid()
    typo, narrow = modules(
        "cp1", ("apiserver_args", {"args": {"audit-log-maxag": 1}}), ("apiserver_args", {"node_port_range": "90-32767"})
    )
    assert "unknown flag: --audit-log-maxag. Did you mean audit-log-maxage?" in typo["msg"]
    assert "default/low-port (81)" in narrow["msg"]
    assert apiserver_pid() == before


def test_a_flag_that_stops_the_server_is_rolled_back():
    (result,) = modules("cp1", ("apiserver_args", {"args": {"tls-min-version": "VersionTLS99"}}))
    assert "rolled back" in result["msg"]
    assert "VersionTLS99" in result["msg"]
    assert apiserver_flag("tls-min-version") == everywhere()


@slow
def test_removing_the_settings_removes_their_effect():
    kubectl("delete", "service", "low-port")
    site().succeeded()
    assert apiserver_flag("service-node-port-range") == everywhere("30000-32767")
    assert apiserver_flag("audit-log-maxage") == everywhere()
    assert_ingress_answers(*NODES)


@slow
def test_what_cannot_change_is_refused_before_any_host_is_touched():
    before = fingerprints(NODES)
    site(
        service_cidr="10.128.0.0/16",
        pod_cidr="10.200.0.0/16",
        kubernetes_version="1.33.4",
        cni="flannel",
        kubelet_config={"cgroupDriver": "cgroupfs"},
    ).failed_with(
        'portside_pod_cidr cannot change from "10.244.0.0/16" to "10.200.0.0/16"',
        "portside_service_cidr cannot change",
        "portside_kubernetes_version cannot change",
        "portside_cni cannot change from bridge",
        "portside_kubelet_config.cgroupDriver cannot change",
    )
    assert fingerprints(NODES) == before
