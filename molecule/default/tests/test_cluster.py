"""The cluster as site.yml has built it."""

import json
import re
import stat

import pytest

from tests.support.cluster import (
    ARTIFACTS,
    NODES,
    PROXY_URL,
    api,
    assert_ingress_answers,
    assert_pods_talk_across_nodes,
    environment,
    hello_pods,
    kubectl,
    modules,
    on,
    proxy_log,
    site,
)
from tests.support.marks import slow
from tests.support.playbooks import eventually


def no_proxy(host):
    return environment(host, "containerd")["NO_PROXY"].split(",")


def test_every_node_is_ready():
    nodes = api().list_node().items
    ready = {node.metadata.name: [c.status for c in node.status.conditions if c.type == "Ready"] for node in nodes}
    assert ready == {"cp1": ["True"], "w1": ["True"], "w2": ["True"]}


def test_a_pod_resolves_a_service():
    answer = kubectl(
        "exec", hello_pods()[0].metadata.name, "--", "wget", "-qO-", "http://hello.default.svc.cluster.local"
    )
    assert answer.startswith("Hello from hello-")


def test_a_pod_reaches_a_pod_on_another_node_under_its_own_address():
    assert_pods_talk_across_nodes()


def test_the_ingress_answers_on_80_and_443_of_every_node():
    assert_ingress_answers(*NODES)


def test_traefik_runs_unprivileged():
    status = on("w1", "cat /proc/$(pgrep -x traefik)/status")
    assert re.search(r"Uid:\s+65532", status)
    assert re.search(r"CapBnd:\s+0+\n", status)


def test_downloads_packages_and_pulls_went_through_the_proxy():
    def logged():  # squid logs a tunnel when it closes
        for address in NODES.values():
            urls = " ".join(
                row.url for row in proxy_log() if (row.client, row.status, row.user) == (address, "200", "svc")
            )
            for site_name in (
                "dl.k8s.io:443",
                "github.com:443",
                "python3-yaml",
                "registry.k8s.io:443",
                "registry-1.docker.io",
            ):
                assert site_name in urls

    eventually(logged, 120)


def test_the_proxy_saw_no_request_for_a_cluster_address():
    hosts = {re.sub(r"^http://|[:/].*", "", row.url) for row in proxy_log()}
    assert hosts == {"dl.k8s.io", "github.com", "mirror.example.com", "registry.k8s.io", "registry-1.docker.io"}


@pytest.mark.parametrize("unit", ["containerd", "kubelet"])
def test_the_running_services_have_the_proxy(unit):
    for host in NODES:
        found = environment(host, unit)
        assert [found[name] for name in ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")] == [PROXY_URL] * 4
        assert found["no_proxy"] == found["NO_PROXY"]


def test_proxy_env_serves_a_shell_too():
    url = "https://dl.k8s.io/release/v1.34.3/bin/linux/amd64/kubeadm.sha256"
    assert re.fullmatch("[0-9a-f]{64}", on("w1", f"set -a; . /etc/kubernetes/proxy.env; curl -fsS {url}"))


def test_no_proxy_has_what_the_cluster_needs():
    needed = {"localhost", "10.244.0.0/16", "10.112.0.0/12", "10.99.0.0/24", ".svc", ".cluster.local", "10.99.0.11"}
    for host in NODES:
        assert needed | {host} <= set(no_proxy(host))


def test_a_folded_string_is_a_clean_list():
    assert no_proxy("w1")[:4] == ["localhost", "a.example.com", "b.example.com", "192.0.2.0/24"]


def test_a_range_becomes_the_fewest_cidrs():
    expected = ["10.0.0.10/31", "10.0.0.12/30", "10.0.0.16/28", "10.0.0.32/28", "10.0.0.48/31", "10.0.0.50/32"]
    assert [entry for entry in no_proxy("w1") if entry.startswith("10.0.0.")] == expected


def test_our_own_request_to_a_no_proxy_cidr_is_direct():
    manifest = json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "direct"}})
    on("cp1", "mkdir -p /run/www; cat >/run/www/map.json; ip address add 192.0.2.10/32 dev lo", stdin=manifest)
    on("cp1", "systemd-run --unit=www python3 -m http.server --bind 192.0.2.10 --directory /run/www 8000")
    url = "http://192.0.2.10:8000/map.json"
    try:
        eventually(lambda: on("cp1", f"curl -fsS {url}"))
        (direct,) = modules("cp1", ("kube_apply", {"src": url}))
        assert url not in [row.url for row in proxy_log()]
        (proxied,) = modules("cp1", ("kube_apply", {"src": url, "no_proxy": ""}))
    finally:
        on("cp1", "systemctl stop www; ip address delete 192.0.2.10/32 dev lo")
    assert direct["changed"]
    assert api().read_namespaced_config_map("direct", "default")
    assert "through the proxy" in proxied["msg"]
    assert url in [row.url for row in proxy_log()]


def test_no_join_token_is_left():
    assert api().list_namespaced_secret("kube-system", field_selector="type=bootstrap.kubernetes.io/token").items == []


def test_the_artifacts_are_private_and_have_no_password():
    assert stat.S_IMODE(ARTIFACTS.stat().st_mode) == 0o700
    assert stat.S_IMODE((ARTIFACTS / "admin.conf").stat().st_mode) == 0o600
    assert 'HTTPS_PROXY="http://proxy.example.com:3128"' in (ARTIFACTS / "proxy.env").read_text()
    description = json.loads((ARTIFACTS / "cluster.json").read_text())
    assert description["control_plane_endpoint"] == "10.99.0.11:6443"
    assert {host: node["address"] for host, node in description["nodes"].items()} == NODES


def test_the_nodes_had_their_images_before_the_pods_came():
    pulled = [event.message for event in api().list_event_for_all_namespaces().items if event.reason == "Pulled"]
    ours = [message for message in pulled if re.search("traefik|kube-proxy|coredns", message)]
    assert len(ours) >= 8
    assert all("already present" in message for message in ours), ours


def test_an_unchanged_run_is_short():
    run = site().succeeded()
    assert run.changed == dict.fromkeys(NODES, 0)
    assert run.task_count <= 25


@slow
def test_a_run_with_the_same_settings_repairs_what_was_changed_by_hand():
    on("w1", "ip route del 10.244.0.0/24")
    on("w2", "systemctl stop kubelet")
    kubectl("delete", "ingressclass", "traefik")
    (ARTIFACTS / "admin.conf").rename(ARTIFACTS / "saved")
    run = site().succeeded()
    (ARTIFACTS / "saved").unlink()
    assert run.changed == {"cp1": 2, "w1": 1, "w2": 1}
    assert kubectl("get", "ingressclass", "-oname").split() == ["ingressclass.networking.k8s.io/traefik"]
    assert_pods_talk_across_nodes()
