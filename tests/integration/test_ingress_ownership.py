"""What the ingress and the placeholders leave alone, and what a removed node takes with it. A real API server."""

import json
from types import SimpleNamespace

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._addons.traefik import operation as ingress
from ansible_collections.portside.k8s.plugins.module_utils._host.control_plane import etcd
from ansible_collections.portside.k8s.plugins.module_utils._host.kube import records
from ansible_collections.portside.k8s.plugins.module_utils._host.kube.kubectl import Kubectl
from ansible_collections.portside.k8s.plugins.module_utils._host.kubeadm import kubeadm
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops.kube import kube_apply
from ansible_collections.portside.k8s.plugins.module_utils._ops.membership import node_remove
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan
from ansible_collections.portside.k8s.plugins.module_utils._ops.ports import node_ports
from tests.support import dated, servers

OURS = "--namespace=portside-ingress"
CLASS = {
    "apiVersion": "networking.k8s.io/v1",
    "kind": "IngressClass",
    "metadata": {"name": "traefik"},
    "spec": {"controller": "traefik.io/ingress-controller"},
}


@pytest.fixture(scope="module")
def kubeconfig(tmp_path_factory, ca):
    with servers.api_server(tmp_path_factory.mktemp("ownership"), ca) as path:
        yield str(path)


@pytest.fixture
def kubectl(kubeconfig):
    yield (found := Kubectl(kubeconfig))
    found.run("delete", "ingressclasses,nodes", "--all")
    for each in found.get("namespaces"):  # this server has no controller that would end them
        if each["status"]["phase"] == "Terminating":
            path = f"--raw=/api/v1/namespaces/{each['metadata']['name']}/finalize"
            found.run("replace", path, "--filename=-", stdin=json.dumps({**each, "spec": {}}))


@pytest.fixture
def traefik(operate):
    return lambda **options: operate("ingress_traefik", ingress.plan, **{"wait": False, **options})


@pytest.fixture
def remove(kubectl, monkeypatch):
    monkeypatch.setattr(node_remove, "Kubectl", lambda: kubectl)
    monkeypatch.setattr(etcd, "is_local", lambda: False)
    monkeypatch.setattr(kubeadm, "node_name", lambda: "cp1")
    monkeypatch.setattr(kubeadm, "endpoint", lambda: "127.0.0.1:6443")
    options = {"keep_nodes": False, "drain_timeout": 5}
    return lambda name: node_remove.plan({"nodes": [name], "may_be_absent": [name], **options}).carry_out(False, True)


def add_nodes(kubectl, numbers):
    def node(number):
        status = {"addresses": [{"type": "InternalIP", "address": f"192.0.2.{number}"}]}
        return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": f"w{number}"}, "status": status}

    kubectl.on(map(node, numbers), "create", "--validate=false")


def addresses(kubectl, *what):
    (found,) = kubectl.get(*(what or ("service", "traefik-addresses", OURS)))
    return [each["ip"] for each in found["status"]["loadBalancer"].get("ingress", [])]


def test_a_users_secret_and_its_namespace_outlast_the_ingress(traefik, kubectl):
    made = {each.removesuffix(" created") for each in traefik()["changes"]} - {"Namespace portside-ingress"}
    kubectl.run("create", "secret", "generic", "mine", OURS)
    announced = traefik(state="absent", check=True)["changes"]
    assert set(announced) == {f"{each} deleted" for each in made}
    assert traefik(state="absent", wait=True, wait_timeout=5)["changes"] == announced
    assert kubectl.get("namespace", "portside-ingress")[0]["status"]["phase"] == "Active"
    assert kubectl.get("secret", "mine", OURS)
    assert not traefik(state="absent")["changed"]
    assert "DaemonSet portside-ingress/traefik created" in traefik()["changes"]


@pytest.mark.parametrize("made", ["before", "in place of ours", "by the manifests"])
def test_somebody_elses_class_is_neither_changed_nor_deleted(traefik, kubectl, operate, made):
    traefik(**({} if made == "in place of ours" else {"state": "absent"}))
    kubectl.on([CLASS], "delete", "--ignore-not-found")
    if made == "by the manifests":
        operate("kube_apply", kube_apply.plan, definition=CLASS)
    else:
        kubectl.on([CLASS], "create", "--validate=false")
    before = kubectl.get("ingressclasses")
    if made != "in place of ours":
        traefik()
    traefik(state="absent")
    assert kubectl.get("ingressclasses") == before


def test_another_controllers_class_is_refused(traefik, kubectl):
    kubectl.on([{**CLASS, "spec": {"controller": "example.com/other"}}], "create", "--validate=false")
    with pytest.raises(PortsideError, match="IngressClass traefik, which somebody else has made"):
        traefik()


def test_the_ingress_goes_also_when_its_record_is_lost(traefik, kubectl):
    traefik()
    kubectl.run("delete", "configmap", "portside-add-ons", "--namespace=kube-system")
    traefik(state="absent")
    assert kubectl.get("daemonsets,services", OURS) == kubectl.get("ingressclasses") == []


def test_the_placeholders_namespace_goes_only_when_it_is_empty(kubectl):
    def reserve(ports, check=False):
        rules = {"range": "30000-32767", "reserved": ports, "cluster": ""}
        node_ports.converge(plan := Plan(), kubectl, rules, "30000-32767")
        return plan.carry_out(check, True)["changes"]

    there = "--namespace=portside-node-ports"
    reserve("30001")
    assert "delete the empty namespace portside-node-ports" in reserve("", check=True)
    kubectl.run("create", "service", "clusterip", "mine", "--tcp=80", there)
    assert reserve("30001") == []
    assert reserve("") == ["remove the node ports' placeholders"]
    assert [each["metadata"]["name"] for each in kubectl.get("services", there)] == ["mine"]
    assert kubectl.get("namespace", "portside-node-ports")[0]["status"]["phase"] == "Active"


def test_a_removed_node_leaves_the_published_addresses(traefik, kubectl, remove):
    add_nodes(kubectl, (1, 2, 3))
    traefik()
    remove("w2")
    assert addresses(kubectl) == ["192.0.2.1", "192.0.2.3"]
    assert not remove("w2")["changed"]
    assert not traefik()["changed"]
    kubectl.run("delete", "node", "w3")
    remove("w3")
    assert addresses(kubectl) == ["192.0.2.1"]


def test_the_last_ingress_node_leaves_the_ingresses_without_traefiks_help(traefik, kubectl, remove):
    add_nodes(kubectl, [1])
    traefik()
    status = json.dumps({"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}}})
    for name in ("traefik", "other"):
        kubectl.run("create", "ingress", name, f"--class={name}", "--rule=/=web:80")
        kubectl.run("patch", "ingress", name, "--subresource=status", "--type=merge", f"--patch={status}")
    remove("w1")
    assert addresses(kubectl) == addresses(kubectl, "ingress", "traefik") == []
    assert addresses(kubectl, "ingress", "other") == ["192.0.2.1"]


def test_a_node_that_the_gateway_had_no_room_for_moves_up(traefik, kubectl, remove):
    add_nodes(kubectl, range(10, 26))
    traefik()
    add_nodes(kubectl, (26, 27))
    record = records.load(kubectl, records.ADD_ONS)["ingress"]
    gateway = {"apiVersion": "gateway.networking.k8s.io/v1", "kind": "Gateway", "metadata": {"name": "traefik"}}
    records.update(kubectl, records.ADD_ONS, {"ingress": {**record, "objects": [*record["objects"], gateway]}})
    remove("w10")
    records.update(kubectl, records.ADD_ONS, {"ingress": record})
    assert addresses(kubectl) == [f"192.0.2.{number}" for number in range(11, 27)]


def test_a_certificate_that_is_out_of_date_is_refused_unless_it_is_in_use(traefik, kubectl, monkeypatch):
    expired = dated.pair(2019, 2020)
    with pytest.raises(PortsideError, match="default_certificate: the certificate expired on 2020-01-01"):
        traefik(default_certificate=expired)
    data = [
        f"--from-literal=tls.{name}={text}"
        for name, text in zip(("crt", "key"), dated.pair(2090, 2091).values(), strict=True)
    ]
    kubectl.run("create", "secret", "generic", "early", *data)
    with pytest.raises(PortsideError, match="Secret default/early: the certificate is not valid before 2090-01-01"):
        traefik(default_certificate="default/early")
    with monkeypatch.context() as in_2019:
        in_2019.setattr(ingress, "time", SimpleNamespace(time=lambda: 1_560_000_000))
        traefik(default_certificate=expired)
    assert traefik(default_certificate=expired, http_port=8181)["changed"]
