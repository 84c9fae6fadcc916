"""One node with IPv6 alone, on a pod network from the user's manifests that maps no ports, and then from a chart."""

import pytest
import yaml

from tests.lab import layout
from tests.lab.shell import write
from tests.support import cluster
from tests.support.cluster import hello_pods, inventory_without_workers, kubectl, on
from tests.support.ports import assert_answers
from tests.support.witnesses import lab_setting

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


@pytest.fixture
def chart(tmp_path):
    """The same network, with what stands in for a network's own Services: kube-proxy's program under another name."""
    write(tmp_path / "network/Chart.yaml", "{apiVersion: v2, name: network, version: 1.0.0}")
    write(tmp_path / "network/templates/network.yml", NETWORK.read_text().replace(":latest", ":{{ .Values.tag }}"))
    write(tmp_path / "network/templates/services.yml", NETWORK.with_name("services.tpl").read_text())
    write(tmp_path / "network/values.yaml", "tag: latest")
    return {"chart": str(tmp_path / "network"), "namespace": "kube-system"}


def test_the_network_moves_into_a_chart_and_a_bad_value_is_rolled_back(site, chart):
    def run(**values):
        return site(ingress_mode="node_port", cni_manifests=[{**chart, "values": values}], prune=True)

    def identity():
        return kubectl("get", "daemonset", "unmapped", "-nkube-system", "-ojsonpath={.metadata.uid}")

    before = identity()
    assert "install the release kube-system/network" in run().succeeded().text
    run(tag="missing").failed_with("was rolled back to revision 1")
    assert (run().succeeded().changed, identity()) == ({"cp1": 0}, before)


def test_a_cluster_is_built_from_a_chart_without_kube_proxy(site, chart, tmp_path):
    inventory = tmp_path / "hosts.yml"
    cluster.run(
        "playbooks/reset.yml", inventory=inventory, confirm=True, artifacts_dir=str(cluster.ARTIFACTS)
    ).succeeded()
    on("cp1", "rm /etc/cni/net.d/20-unmapped.conflist; ip link delete cni0 || true")
    settings = {
        "ingress_mode": "node_port",
        "cluster_config": {**lab_setting("cluster_config"), "proxy": {"disabled": True}},
        "kube_proxy_config": {},
        "cni_manifests": [{**chart, "values": {"server": "fd00:99::11"}}],
    }
    site(**settings).succeeded()
    assert_answers(80, "[fd00:99::11]")
    assert kubectl("get", "daemonsets", "-nkube-system", "-ojsonpath={.items[*].metadata.name}") == "services unmapped"
    assert site(**settings).succeeded().changed == {"cp1": 0}

    kubectl("delete", "daemonset", "services", "-nkube-system")
    everything = {**SETTINGS, **settings, "artifacts_dir": str(cluster.ARTIFACTS)}
    cluster.run("playbooks/verify.yml", inventory=inventory, **everything).failed_with(
        "kube-system/services is missing"
    )
    assert "DaemonSet kube-system/services created" in site(**settings).succeeded().text
