"""The pod networks' objects, against a real API server."""

import hashlib
import json

import kubernetes
import pytest
import yaml

from ansible_collections.portside.k8s.plugins.module_utils._addons.calico import operation as calico_operation
from ansible_collections.portside.k8s.plugins.module_utils._addons.flannel import operation as flannel_operation
from ansible_collections.portside.k8s.plugins.module_utils._addons.manifests import operation as manifests_operation
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError

BOTH = "10.200.0.0/16,fd00:200::/56"


@pytest.fixture(autouse=True)
def no_network_yet(core):
    core.delete_collection_namespaced_config_map("kube-system", field_selector="metadata.name=portside-add-ons")


@pytest.fixture
def flannel(operate, squid, site):
    def install(manifest, **options):
        site.pages["/kube-flannel.yml"] = manifest
        source = {"src": f"{site.https}/kube-flannel.yml", **squid.options}
        return operate(
            "cni_flannel", flannel_operation.plan, wait=False, **{"pod_cidr": "10.200.0.0/16", **source, **options}
        )

    return install


def test_flannel_is_fetched_through_the_proxy_and_gets_our_pod_cidr(flannel, sample, client, core):
    manifest = sample("kube-flannel-release.yml")
    assert flannel(manifest)["changed"]
    assert not flannel(manifest, checksum=hashlib.sha256(manifest).hexdigest())["changed"]
    network = json.loads(core.read_namespaced_config_map("kube-flannel-cfg", "kube-flannel").data["net-conf.json"])
    assert network == {"Network": "10.200.0.0/16", "EnableNFTables": False, "Backend": {"Type": "vxlan"}}
    daemon = kubernetes.client.AppsV1Api(client).read_namespaced_daemon_set("kube-flannel-ds", "kube-flannel")
    assert daemon.spec.template.spec.containers[0].args[-1] == "--iface=$(NODE_ADDRESS)"


def test_flannel_refuses_another_manifest_a_wrong_checksum_and_a_missing_release(flannel):
    other = b"{apiVersion: v1, kind: Namespace, metadata: {name: other}}"
    with pytest.raises(PortsideError, match="not flannel's manifest"):
        flannel(other)
    with pytest.raises(PortsideError, match="checksum mismatch"):
        flannel(other, checksum="0" * 64)
    with pytest.raises(PortsideError, match=r"flannel 9\.9\.9 is not published"):
        flannel((404, {}, b""), version="9.9.9")


def test_flannel_runs_other_images(flannel, sample, client):
    flannel(
        sample("kube-flannel-release.yml"), image="m.example.com/flannel", cni_plugin_image="m.example.com/plugin:1"
    )
    pod = kubernetes.client.AppsV1Api(client).read_namespaced_daemon_set("kube-flannel-ds", "kube-flannel")
    containers = [*pod.spec.template.spec.init_containers, *pod.spec.template.spec.containers]
    assert [each.image for each in containers] == ["m.example.com/plugin:1", *["m.example.com/flannel:v0.28.9"] * 2]


def test_flannel_gets_both_families_and_loses_what_its_manifest_drops(flannel, sample, core):
    extra = b"\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: old, namespace: kube-flannel}}"
    flannel(sample("kube-flannel-release.yml") + extra)
    assert "ConfigMap kube-flannel/old deleted" in flannel(sample("kube-flannel-release.yml"), pod_cidr=BOTH)["changes"]
    (settings,) = core.list_namespaced_config_map("kube-flannel").items
    network = json.loads(settings.data["net-conf.json"])
    assert [network[key] for key in ("Network", "EnableIPv6", "IPv6Network")] == [
        "10.200.0.0/16",
        True,
        "fd00:200::/56",
    ]


def test_own_manifests_get_the_networks_and_then_no_other_cni_is_taken(operate, flannel, sample, core):
    sources = [{"definition": sample("kube-flannel-release.yml").decode()}]
    options = {"pod_cidr": "10.201.0.0/16", "service_cidr": "10.112.0.0/16", "sources": sources, "wait": False}
    runs = [operate("cni_manifests", manifests_operation.plan, **options)["changed"] for _ in range(2)]
    assert runs == [True, False]
    assert "10.201.0.0/16" in core.read_namespaced_config_map("kube-flannel-cfg", "kube-flannel").data["net-conf.json"]
    assert core.read_namespaced_config_map("portside-network", "kube-system").data["SERVICE_CIDR"] == "10.112.0.0/16"
    with pytest.raises(PortsideError, match="cannot change from manifests to flannel"):
        flannel(sample("kube-flannel-release.yml"))


def test_another_mtu_and_backend_restart_flannel_and_are_taken_back(flannel, sample, client, core):
    def running():
        data = core.read_namespaced_config_map("kube-flannel-cfg", "kube-flannel").data
        daemon = kubernetes.client.AppsV1Api(client).read_namespaced_daemon_set("kube-flannel-ds", "kube-flannel")
        delegate = json.loads(data["cni-conf.json"])["plugins"][0]["delegate"]
        return json.loads(data["net-conf.json"])["Backend"]["Type"], delegate.get("mtu"), daemon.metadata.generation

    manifest = sample("kube-flannel-release.yml")
    flannel(manifest)
    first = running()[2]
    assert [flannel(manifest, mtu=1400, backend="host-gw")["changed"] for _ in range(2)] == [True, False]
    assert running() == ("host-gw", 1400, first + 1)
    flannel(manifest)
    assert running() == ("vxlan", None, first + 2)


@pytest.mark.parametrize(("gateway", "is_direct"), [("fd00:99::21", True), ("fd00:200:0:1::", False)])
def test_ipv6_routes_that_host_gw_has_left_are_a_warning(flannel, sample, monkeypatch, gateway, is_direct):
    routes = {"default": "10.99.0.1", "fd00:200:0:1::/64": gateway}
    monkeypatch.setattr(flannel_operation.network, "routes", lambda _: routes)
    warnings = flannel(sample("kube-flannel-release.yml"), pod_cidr=BOTH, check=True).get("warned", [])
    assert ("keep the routes of host-gw" in " ".join(warnings)) == is_direct


def calico_in_outline():
    """The parts of calico.yaml that we touch."""
    template = {"metadata": {"labels": {"app": "calico"}}}
    node = {"name": "calico-node", "image": "quay.io/calico/node:v3.32.1"}
    template["spec"] = {"containers": [{**node, "env": [{"name": "FELIX_IPV6SUPPORT", "value": "false"}]}]}
    template["spec"]["initContainers"] = [{"name": "install-cni", "image": "quay.io/calico/cni:v3.32.1"}]
    network = '{"plugins": [{"type": "calico", "mtu": __CNI_MTU__, "ipam": {"type": "calico-ipam"}}]}'
    spec = {"selector": {"matchLabels": {"app": "calico"}}, "template": template}
    bodies = {
        "calico-config": {"apiVersion": "v1", "kind": "ConfigMap", "data": {"cni_network_config": network}},
        "calico-node": {"apiVersion": "apps/v1", "kind": "DaemonSet", "spec": spec},
    }
    items = [{**body, "metadata": {"name": name, "namespace": "kube-system"}} for name, body in bodies.items()]
    return yaml.safe_dump_all(items).encode()


def test_calico_gets_the_pools_the_node_address_and_other_images(operate, site, client, core):
    site.pages["/calico.yaml"] = calico_in_outline()
    options = {"src": f"{site.by_address}/calico.yaml", "images": {"calico_node": "m.example.com/node:1"}, "mtu": 1400}
    runs = [operate("cni_calico", calico_operation.plan, pod_cidr=BOTH, wait=False, **options) for _ in range(2)]
    assert [run["changed"] for run in runs] == [True, False]
    daemon = kubernetes.client.AppsV1Api(client).read_namespaced_daemon_set("calico-node", "kube-system")
    container = daemon.spec.template.spec.containers[0]
    assert container.image == "m.example.com/node:1"
    assert {(entry.name, entry.value) for entry in container.env} >= {
        ("CALICO_IPV4POOL_CIDR", "10.200.0.0/16"),
        ("CALICO_IPV6POOL_CIDR", "fd00:200::/56"),
        ("IP_AUTODETECTION_METHOD", "kubernetes-internal-ip"),
        ("FELIX_IPV6SUPPORT", "true"),
    }
    [kept] = daemon.spec.template.spec.init_containers[0].env
    assert (kept.name, kept.value) == ("SKIP_CNI_BINARIES", "flannel,host-local,loopback,portmap,tuning")
    data = core.read_namespaced_config_map("calico-config", "kube-system").data
    assert data["veth_mtu"] == "1400"
    text = data["cni_network_config"]
    plugin = json.loads(text.replace("__CNI_MTU__", "1400"))["plugins"][0]
    assert (plugin["mtu"], plugin["ipam"]["assign_ipv6"]) == (1400, "true")
