"""flannel's and Traefik's objects, against a real API server."""

import hashlib
import json

import kubernetes
import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops import add_ons


@pytest.fixture
def flannel(operate, squid, site):
    def install(manifest, **options):
        site.pages["/kube-flannel.yml"] = manifest
        source = {"src": f"{site.https}/kube-flannel.yml", **squid.options}
        return operate("cni_flannel", add_ons.plan_flannel, pod_cidr="10.200.0.0/16", wait=False, **source, **options)

    return install


def test_flannel_is_fetched_through_the_proxy_and_gets_our_pod_cidr(flannel, sample, client, core):
    manifest = sample("kube-flannel.yml")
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


def test_traefik_follows_its_ports_and_is_removed(operate, client):
    def traefik(**options):
        return operate("ingress_traefik", add_ons.plan_traefik, wait=False, **options)["changes"]

    apps = kubernetes.client.AppsV1Api(client)
    assert traefik(state="absent") == []
    assert len(traefik()) == 6
    assert traefik() == []
    assert traefik(http_port=8181, https_port=442) == ["DaemonSet portside-ingress/traefik updated"]
    container = apps.read_namespaced_daemon_set("traefik", "portside-ingress").spec.template.spec.containers[0]
    assert [port.host_port for port in container.ports] == [8181, 442]
    assert len(traefik(state="absent")) == 6
    assert apps.list_namespaced_daemon_set("portside-ingress").items == []


def test_flannel_runs_other_images(flannel, sample, client):
    flannel(sample("kube-flannel.yml"), image="m.example.com/flannel", cni_plugin_image="m.example.com/plugin:1")
    pod = kubernetes.client.AppsV1Api(client).read_namespaced_daemon_set("kube-flannel-ds", "kube-flannel")
    containers = [*pod.spec.template.spec.init_containers, *pod.spec.template.spec.containers]
    assert [each.image for each in containers] == ["m.example.com/plugin:1", *["m.example.com/flannel:v0.28.9"] * 2]
