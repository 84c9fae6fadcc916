"""Prepare the nodes as somebody else might have: with the programs, and with no stored proxy."""

import json
from pathlib import Path

from tests.support.cluster import PROXY_URL, modules, on, publish
from tests.support.witnesses import lab_setting


def test_node_prepare_uses_its_proxy_without_storing_it():
    options = {name: lab_setting(name) for name in ("kubernetes_version", "versions", "containerd_config")}
    for host in ("cp1", "w1"):
        (result,) = modules(host, ("node_prepare", {**options, "http_proxy": PROXY_URL, "https_proxy": PROXY_URL}))
        assert not result["failed"], result
        assert on(host, "grep -rl proxy.example.com:3128 /etc /var/lib/portside || true") == ""


def test_the_pod_networks_manifest_is_only_behind_the_proxy():
    url = "https://apps.example.com/network.yml"
    corefile = lab_setting("corefile")
    corefile = corefile.replace("{{ portside_cluster_domain | default('cluster.local') }}", "cluster.local")
    metadata = {"name": "coredns", "namespace": "kube-system"}
    for_coredns = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"Corefile": corefile}}
    publish(url, json.dumps(for_coredns) + "\n" + (Path(__file__).parents[1] / "files/network.yml").read_text())
    assert on("cp1", f"curl -sm 5 {url} || echo unreachable") == "unreachable\n"
