"""Traefik's objects against a real API server, and its arguments against the real program."""

import base64
import json
import re
import subprocess

import kubernetes
import pytest

from ansible_collections.portside.k8s.plugins.module_utils._addons.gateway_api import operation as gateway_api
from ansible_collections.portside.k8s.plugins.module_utils._addons.traefik import manifest as model
from ansible_collections.portside.k8s.plugins.module_utils._addons.traefik import operation as ingress
from ansible_collections.portside.k8s.plugins.module_utils._addons.traefik import pod_limits
from ansible_collections.portside.k8s.plugins.module_utils._host.kube import key_pair
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from tests.lab import pki
from tests.lab.programs import CONDA
from tests.support import servers

OURS = "portside-ingress"


@pytest.fixture(scope="module")
def kubeconfig(tmp_path_factory, ca):
    """Its own server, as a removed namespace never ends there."""
    with servers.api_server(tmp_path_factory.mktemp("ingress"), ca) as path:
        yield str(path)


@pytest.fixture(scope="module")
def client(kubeconfig):
    return kubernetes.config.new_client_from_config(kubeconfig)


@pytest.fixture
def traefik(operate):
    return lambda **options: operate("ingress_traefik", ingress.plan, wait=False, **options)


@pytest.fixture
def pair(tmp_path, ca):
    def issue(name="site"):
        pki.issue(tmp_path / f"{name}.crt", ["shop.example.com"], ca)
        return {"cert": (tmp_path / f"{name}.crt").read_text(), "key": (tmp_path / f"{name}.key").read_text()}

    return issue


def host_ports(client):
    pod = kubernetes.client.AppsV1Api(client).read_namespaced_daemon_set("traefik", OURS).spec.template.spec
    return [port.host_port for port in pod.containers[0].ports]


def test_traefik_follows_its_ports_and_its_mode(traefik, client, core):
    assert traefik(state="absent")["changes"] == []
    assert [traefik()["changed"] for _ in range(2)] == [True, False]
    assert "DaemonSet portside-ingress/traefik updated" in traefik(http_port=8181, https_port=442)["changes"]
    assert host_ports(client) == [8181, 442]
    exposed = {"mode": "node_port", "http_port": 30030, "https_port": 30040}
    assert [traefik(**exposed)["changed"] for _ in range(2)] == [True, False]
    assert [port.node_port for port in core.read_namespaced_service("traefik", OURS).spec.ports] == [30030, 30040]
    assert host_ports(client) == [None, None]
    assert "Service portside-ingress/traefik deleted" in traefik()["changes"]
    assert host_ports(client) == [80, 443]


def test_the_selected_nodes_addresses_are_published(traefik, core):
    for name, address in (("a", "192.0.2.1"), ("b", "192.0.2.2")):
        status = {"addresses": [{"type": "InternalIP", "address": address}]}
        core.create_node({"metadata": {"name": name, "labels": {"edge": name}}, "status": status})
    assert traefik()["addresses"] == ["192.0.2.1", "192.0.2.2"]
    assert [traefik(node_selector={"edge": "b"})["changed"] for _ in range(2)] == [True, False]
    published = core.read_namespaced_service("traefik-addresses", OURS).status.load_balancer.ingress
    assert [each.ip for each in published] == ["192.0.2.2"]


def test_another_pods_host_port_is_refused_where_the_ingress_would_run(traefik, core):
    ports = [{"containerPort": 1}, {"containerPort": 2, "hostPort": 8181}, {"containerPort": 3, "hostPort": 442}]
    ports[2]["protocol"] = "UDP"
    containers = [{"name": "none", "image": "x"}, {"name": "some", "image": "x", "ports": ports}]
    core.create_namespaced_pod(
        "default", {"metadata": {"name": "x"}, "spec": {"nodeName": "a", "containers": containers}}
    )
    with pytest.raises(PortsideError, match="cannot have port 8181: Pod default/x has it as a host port on a"):
        traefik(http_port=8181)
    assert traefik(https_port=442, check=True)["changed"]
    assert traefik(http_port=8181, node_selector={"edge": "b"}, check=True)["changed"]


def test_the_key_reaches_the_secret_and_no_result(traefik, pair, core):
    given = pair()
    shown = json.dumps(traefik(default_certificate=given))
    stored = core.read_namespaced_secret("portside-default-certificate", OURS).data["tls.key"]
    assert base64.b64decode(stored).decode() == given["key"]
    assert stored[40:80] not in shown
    assert given["key"].splitlines()[1] not in shown
    assert "Secret portside-ingress/portside-default-certificate deleted" in traefik()["changes"]


def test_a_secret_in_the_cluster_is_copied(traefik, pair, core):
    given = pair()
    data = {"tls.crt": given["cert"], "tls.key": given["key"]}
    source = core.create_namespaced_secret("default", {"metadata": {"name": "shop"}, "stringData": data})
    assert [traefik(default_certificate="default/shop")["changed"] for _ in range(2)] == [True, False]
    assert core.read_namespaced_secret("portside-default-certificate", OURS).data["tls.crt"] == source.data["tls.crt"]


def test_a_missing_secret_is_named(traefik):
    assert "no Secret a/b yet" in traefik(default_certificate="a/b", check=True)["not_checked"][0]
    with pytest.raises(PortsideError, match="the Secret a/b: it does not exist"):
        traefik(default_certificate="a/b")


def test_a_pair_is_the_same_however_it_was_pasted_and_refused_if_it_cannot_work(pair):
    clean, other = pair(), pair("other")
    for damage in (" ", "\r\n", "\\n"):
        assert key_pair.checked({name: text.replace("\n", damage) for name, text in clean.items()}) == clean
    assert key_pair.checked(dict.fromkeys(clean, clean["key"] + clean["cert"])) == clean
    for given, message in (
        ({**clean, "key": other["key"]}, "not that of the first certificate"),
        ({**clean, "key": "tls.key"}, "not a file's name"),
        ({**clean, "key": clean["key"].replace("PRIVATE", "ENCRYPTED PRIVATE")}, "passphrase"),
        ("my-secret", "expected namespace/secret"),
    ):
        with pytest.raises(PortsideError, match=message):
            key_pair.checked(given)


def test_gateway_api_is_fetched_once_and_its_objects_come_and_go(traefik, operate, sample, site, pair):
    def install():
        mirror = {"https://github.com/kubernetes-sigs/gateway-api/releases/download": site.by_address}
        return operate("gateway_api", gateway_api.plan, download_mirrors=mirror)["changed"]

    with pytest.raises(PortsideError, match='no matches for kind "Gateway'):
        traefik(gateway_api=True)
    site.pages["/v1.5.1/standard-install.yaml"] = [sample("gateway-api-v1.5.1-standard.yml")]
    assert [install(), install()] == [True, False]
    options = {"gateway_api": True, "default_certificate": pair()}
    assert [traefik(**options)["changed"] for _ in range(2)] == [True, False]
    assert {"Gateway portside-ingress/traefik deleted", "GatewayClass traefik deleted"} <= set(traefik()["changes"])


def test_the_real_traefik_knows_every_flag_of_ours():
    everything = {"redirect_https": True, "gateway_api": True, "certificate": {"cert": "", "key": ""}}
    pod = model.daemon_set(model.Settings("traefik", **everything))["spec"]["template"]["spec"]
    usage = subprocess.run([CONDA / "bin/traefik", "--help"], capture_output=True, text=True, check=True).stdout
    for word in pod["containers"][0]["args"]:
        parts = word.partition("=")[0].split(".")
        assert ".".join([parts[0], "<name>", *parts[2:]] if parts[0] == "--entrypoints" else parts) + " " in usage


def test_we_know_how_each_flag_of_the_real_traefik_starts():
    usage = subprocess.run([CONDA / "bin/traefik", "--help"], capture_output=True, text=True, check=True).stdout
    assert set(re.findall(r"(?m)^ +--([a-z]+)", usage)) == set(pod_limits.SECTIONS)


def test_traefik_is_removed(traefik, client):
    traefik(mode="node_port", http_port=30030, https_port=30040)
    assert "Service portside-ingress/traefik deleted" in traefik(state="absent")["changes"]
    assert kubernetes.client.AppsV1Api(client).list_namespaced_daemon_set(OURS).items == []
