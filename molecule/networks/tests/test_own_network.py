"""One node with IPv6 alone, on a pod network from the user's manifests that maps no ports."""

import pytest
import yaml

from tests.lab import layout
from tests.support import cluster
from tests.support.cluster import hello_pods, inventory_without_workers
from tests.support.ports import assert_answers

NETWORK = layout.PROJECT / "molecule/networks/files/unmapped.yml"
SETTINGS = {
    "cni": "manifests",
    "cni_manifests": [str(NETWORK)],
    "pod_cidr": "fd00:244::/56",
    "service_cidr": "fd00:112::/112",
}


@pytest.fixture
def site(tmp_path):
    inventory = inventory_without_workers(tmp_path / "hosts.yml")
    settings = {**SETTINGS, "artifacts_dir": str(cluster.ARTIFACTS)}
    return lambda **more: cluster.site(inventory=inventory, **{**settings, **more})


def test_host_ports_fail_and_the_missing_portmap_plugin_is_named(site):
    site().failed_with("Port 80 of cp1 does not answer", "20-unmapped.conflist lacks the portmap plugin")
    assert hello_pods()[0].status.pod_ip.startswith("fd00:244::")


def test_node_ports_need_no_port_mapping(site):
    site(ingress_mode="node_port").succeeded()
    assert_answers(80, "[fd00:99::11]")
    assert site(ingress_mode="node_port").succeeded().changed == {"cp1": 0}


def test_the_cni_cannot_change(site):
    site(cni="calico", cni_manifests=[]).failed_with("portside_cni cannot change from manifests", "No host was changed")
    other = yaml.safe_load(NETWORK.read_text().replace("unmapped", "other"))
    site(ingress_mode="node_port", cni_manifests=[other]).failed_with("lack DaemonSet kube-system/unmapped")
