import json
import re

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory.settings import SETTINGS
from tests.lab.layout import PROJECT
from tests.support.inventories import plan


def test_the_manual_lists_every_setting_as_declared():
    rows = re.findall(
        r"(?m)^\| `portside_(\w+)` \| (.*?) \| (.*?) \| (.*?) \|$", (PROJECT / "docs/settings.md").read_text()
    )

    def row(setting):
        default = setting.default
        shown = "" if default in (None, "") else f"`{default if isinstance(default, str) else json.dumps(default)}`"
        return shown, "host" if setting.per_host else "cluster", setting.description

    assert {name: tuple(rest) for name, *rest in rows} == {name: row(setting) for name, setting in SETTINGS.items()}


def test_no_proxy_has_every_nodes_network_and_the_endpoints_name_and_address():
    planned = plan({"w1": {"endpoint_addresses": ["203.0.113.9"]}}, control_plane_endpoint="api.example.com")
    assert planned["hosts"]["w1"]["cluster_no_proxy"] == [
        *("localhost", "127.0.0.1", "10.244.0.0/16", "10.96.0.0/12", "192.0.2.0/24", "198.51.100.0/24"),
        *(".svc", ".cluster.local", "w1", "198.51.100.1", "api.example.com", "192.0.2.1", "203.0.113.9"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"facts": {"w1": {"role": "worker", "ca_cert_hash": "x"}}},
            "w1: it belongs to a cluster that cp1 does not run",
        ),
        ({"facts": {"w1": {"role": "control_plane"}}}, "listed among the workers"),
        ({"facts": {"cp1": {"role": "control_plane"}}}, "did not build"),
        ({"facts": {"w1": {"name": "cp1"}}}, "w1: its name cp1 is also that of cp1"),
        ({"facts": {"w1": {"containerd": "package"}}}, "has a containerd of its own"),
        ({"facts": {"w1": {"swap": ["/swap"]}}, "swap": "fail"}, "w1: portside_swap"),
        ({"in_play": ["w1"]}, "--limit leaves its control plane out"),
        ({"facts": {"w1": {"listeners": {"443": "nginx"}}}}, "w1: port 443 is in use by nginx"),
        ({"facts": {"cp1": {"cluster_cni": "calico"}}}, "cni cannot change from calico"),
        ({"facts": {"w1": {"role": "worker", "cni_file": "05-cilium.conflist"}}}, "from the network in .*05-cilium"),
        ({"node_port_range": "30000-60000"}, "cp1, w1: portside_node_port_range: .* leaves the kernel 999"),
        ({"node_port_range": "80-65535"}, "even at its widest"),
        ({"node_port_range": "30000-32767", "ingress_mode": "node_port"}, "leaves out 80"),
        ({"node_port_reserved": "443", "ingress_mode": "node_port"}, "needs the node port 443"),
        ({"pod_cidr": "10.244.0.0/16,fd00:1::/56"}, "different address families"),
        ({"pod_cidr": "fd00:1::/64", "service_cidr": "fd00:2::/112"}, "no /64 for each of 2 nodes"),
        ({"cni": "manifests"}, "cni_manifests is empty"),
        ({"cni": "bridge"}, "needs every node in 192.0.2.0/24"),
        ({"node_cidrs": "192.0.2.0/24"}, "does not hold its network 198.51.100.0/24"),
    ],
)
def test_hosts_that_cannot_form_the_cluster_are_refused(arguments, message):
    with pytest.raises(PortsideError, match=message):
        plan(**arguments)


@pytest.mark.parametrize(
    ("given_settings", "expected"),
    [
        ({}, "80-32767"),
        ({"ingress_http_port": 8181, "ingress_https_port": 442}, "442-32767"),
        ({"node_port_range": "80,443,30000-32767"}, "80,443,30000-32767"),
        ({"apiserver_args": {"service-node-port-range": "70-32767"}}, "70-32767"),
        ({"ingress": "none"}, "30000-32767"),
    ],
)
def test_node_port_mode_sets_the_range_unless_the_user_has(given_settings, expected):
    assert plan(ingress_mode="node_port", **given_settings)["cluster"]["node_port_range"] == expected


def test_the_inventorys_ssh_port_and_the_cnis_are_reserved():
    assert plan(node_port_reserved="9100-9101")["reserved_ports"] == "2222,9100-9101"
    assert plan(cni="calico")["reserved_ports"] == "2222,9099"


def test_a_program_may_have_port_80_where_the_ingress_does_not_run():
    assert plan({"w1": {"listeners": {"80": "nginx"}}}, ingress_node_selector="kubernetes.io/hostname=cp1")["hosts"]
