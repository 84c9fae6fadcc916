"""Where a release of another project behaves in its own way."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base import toml
from ansible_collections.portside.k8s.plugins.module_utils._model.firewall import openings, ufw_rules
from ansible_collections.portside.k8s.plugins.module_utils._model.node import (
    containerd_adoption,
    containerd_config,
    kubelet_rules,
)
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy import needs
from ansible_collections.portside.k8s.plugins.module_utils._model.releases import choices, upgrades, versions
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory import fetching
from tests.support.inventories import read, said

# As containerd 2.3.4 dumps a file of version 3.
MOVED = """
[debug]
level = 'info'
[plugins.'io.containerd.server.v1.grpc']
address = '/run/other.sock'
[plugins.'io.containerd.server.v1.grpc-tcp']
address = '127.0.0.1:1339'
[plugins.'io.containerd.server.v1.metrics']
address = '127.0.0.1:1338'
[plugins.'io.containerd.metrics.v1.grpc-prometheus']
grpc_histogram = true
"""
IMAGES = "io.containerd.cri.v1.images"


def test_keys_that_containerd_moves_are_not_taken_for_ignored():
    extra = {
        "metrics": {"address": "127.0.0.1:1338", "grpc_histogram": True, "adress": "x"},
        "grpc": {"tcp_address": "127.0.0.1:1339"},
        "debug": {"level": "info"},
    }
    assert containerd_config.ignored(extra, MOVED) == ["metrics.adress"]


def test_an_existing_containerds_socket_is_found_where_it_has_moved():
    [problem] = containerd_adoption.problems({"version": 3}, {"version": 4, **toml.read(MOVED)}, False)
    assert "it listens on /run/other.sock" in problem


@pytest.mark.parametrize(
    ("has_mirrors", "folder"),
    [(True, "/etc/containerd/certs.d"), (False, "/etc/containerd/certs.d:/etc/docker/certs.d")],
)
def test_the_stock_folders_of_containerd_2_2_are_no_mirrors_of_its_own(has_mirrors, folder):
    stock = {
        "version": 3,
        "plugins": {IMAGES: {"registry": {"config_path": "/etc/containerd/certs.d:/etc/docker/certs.d"}}},
    }
    wanted = containerd_adoption.adopted(stock, "2.2.1", "pause:1", False, {}, has_mirrors)
    assert wanted["plugins"][IMAGES]["registry"]["config_path"] == folder
    assert list(containerd_adoption.problems(wanted, wanted, has_mirrors)) == []


def test_docker_hubs_layers_come_from_two_networks():
    hosts = needs.with_further_hosts(["registry-1.docker.io"])
    assert {"production.cloudflare.docker.com", "production.cloudfront.docker.com"} < set(hosts)


@pytest.mark.parametrize(
    ("release", "glibc", "name"),
    [
        ("2.3.4", "2.31", "containerd-static-2.3.4-linux-amd64.tar.gz"),
        ("2.3.4", "2.34", "containerd-2.3.4-linux-amd64.tar.gz"),
        ("2.0.7", "2.31", "containerd-2.0.7-linux-amd64.tar.gz"),
        ("1.7.24", "2.28", "containerd-static-1.7.24-linux-amd64.tar.gz"),
    ],
)
def test_an_older_system_gets_the_static_containerd(release, glibc, name):
    found = versions.downloads("1.34.3", {**choices.DEFAULT_VERSIONS, "containerd": release}, "x86_64", glibc)
    [download] = (each for each in found if each.component == "containerd")
    assert (download.url.rpartition("/")[2], download.checksum_url) == (name, f"{download.url}.sha256sum")


@pytest.mark.parametrize(
    ("release", "names"), [("3.32.1", ["node", "cni", "kube-controllers"]), ("3.33.0", ["node", "calico"])]
)
def test_calicos_images_are_those_of_its_release(release, names):
    cluster = read(cni="calico", ingress="none", versions={"calico": release}).cluster
    assert fetching.add_on_images(cluster) == [f"quay.io/calico/{name}:v{release}" for name in names]


def test_ufw_admits_ip_in_ip_from_the_nodes():
    needed = openings.needed(openings.Node(["192.0.2.0/24"], "10.244.0.0/16", "calico"))
    [rule] = ufw_rules.tunnel_rules(4, needed)
    assert " ".join(rule).startswith("ufw-after-input -s 192.0.2.0/24 -p 4 ")


@pytest.mark.parametrize(("gateway_api", "words"), [("1.5.1", "Add gateway_api: 1.6.1."), ("1.6.1", "")])
def test_traefik_3_8_needs_a_later_gateway_api(gateway_api, words):
    problems = said(read(ingress_gateway_api=True, versions={"traefik": "3.8.0", "gateway_api": gateway_api}))[0]
    assert (words in problems, bool(problems)) == (True, bool(words))


@pytest.mark.parametrize(
    ("running", "target", "warns"),
    [("3.6.8-0", "3.7.0-0", True), ("3.6.11-0", "3.7.0-0", False), ("3.6.4-0", "3.6.8-0", False)],
)
def test_etcd_wants_a_late_patch_before_its_next_minor(running, target, warns):
    assert ("want 3.6.11 or later" in (upgrades.etcd_warning(running, target) or "")) == warns


def test_a_gate_that_kubeadm_has_dropped_is_refused():
    gates = {"featureGates": {"NodeLocalCRISocket": True}}
    assert (
        "NodeLocalCRISocket was removed in Kubernetes 1.37"
        in said(read(kubernetes_version="1.37.0", cluster_config=gates))[0]
    )
    assert said(read(kubernetes_version="1.36.1", cluster_config=gates))[0] == ""


def test_skipping_the_phase_for_tokens_is_warned_of():
    [warning] = kubelet_rules.warnings({"InitConfiguration": {"skipPhases": ["bootstrap-token"]}})
    assert "`kubectl logs`" in warning
