"""A Service keeps its node ports under kube_apply, against a real API server."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.kube import records
from ansible_collections.portside.k8s.plugins.module_utils._host.kube.kubectl import Kubectl
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops.kube import kube_apply


@pytest.fixture
def apply(operate, namespace):
    def call(*ports, name="web", labels=None, check=False, state="present", **spec):
        metadata = {"name": name, "namespace": namespace, "labels": labels or {}}
        body = {"type": "NodePort", "ports": list(ports) or [{"port": 80}], **spec}
        item = {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": body}
        return operate("kube_apply", kube_apply.plan, check=check, definition=item, state=state)

    return call


@pytest.fixture
def live(core, namespace):
    return lambda name="web": core.read_namespaced_service(name, namespace)


def numbers(service):
    return [port.node_port for port in service.spec.ports]


def test_the_ports_outlast_every_kind_of_change(apply, live, namespace):
    http, dns = {"name": "http", "port": 80}, {"name": "dns", "port": 53, "protocol": "UDP"}
    first = apply(http, dns)
    ports, uid = numbers(live()), live().metadata.uid
    assert {(each["namespace"], each["service"], each["name"], each["node_port"]) for each in first["node_ports"]} == {
        (namespace, "web", "http", ports[0]),
        (namespace, "web", "dns", ports[1]),
    }
    assert not apply(http, dns)["changed"]
    for changed in ({"name": "web", "port": 80}, {"name": "web", "port": 81}, {"name": "other", "port": 82}):
        assert apply(changed, dns, labels={"a": "b"})["changed"]
        assert numbers(live()) == ports
    assert apply(dns, http, clusterIP="10.112.0.77", check=True)["changes"] == [f"Service {namespace}/web recreated"]
    assert live().metadata.uid == uid
    assert [apply(dns, http, clusterIP="10.112.0.77")["changed"] for _ in range(2)] == [True, False]
    assert (numbers(live()), live().spec.cluster_ip) == (ports[::-1], "10.112.0.77")
    apply(state="absent")
    assert apply(http, dns)["node_ports"] == first["node_ports"]


def test_a_service_made_by_somebody_else_keeps_its_port_and_its_health_check(apply, live, core, namespace):
    spec = {"type": "LoadBalancer", "externalTrafficPolicy": "Local"}
    body = {"metadata": {"name": "web"}, "spec": {**spec, "ports": [{"name": "a", "port": 80}]}}
    before = core.create_namespaced_service(namespace, body)
    apply({"name": "b", "port": 80}, **spec)
    assert apply(loadBalancerClass="example.com/other", **spec)["objects"][0]["result"] == "recreated"
    assert (numbers(live()), live().spec.health_check_node_port) == (
        numbers(before),
        before.spec.health_check_node_port,
    )


def test_a_named_port_wins_and_another_type_frees_it(apply, live):
    apply()
    apply({"port": 80, "nodePort": 30011})
    assert not apply()["changed"]
    assert apply(type="ClusterIP")["node_ports"] == []
    assert numbers(live()) == [None]


def test_a_headless_service_becomes_a_node_port(apply, live):
    apply(type="ClusterIP", clusterIP="None")
    assert apply()["node_ports"][0]["node_port"] == numbers(live())[0]


@pytest.mark.parametrize("address", ["192.0.2.1", "10.112.0.1"], ids=["outside", "taken"])
def test_a_recreation_that_cannot_work_leaves_the_service(apply, live, address):
    apply()
    before = live()
    with pytest.raises(PortsideError, match=address):
        apply(clusterIP=address)
    assert (numbers(live()), live().spec.cluster_ip) == (numbers(before), before.spec.cluster_ip)


@pytest.mark.parametrize("check", [True, False])
def test_a_clash_names_the_holder(apply, live, namespace, check):
    apply(name="first")
    (port,) = numbers(live("first"))
    with pytest.raises(PortsideError, match=f"cannot have node port {port}: it is held by Service {namespace}/first"):
        apply({"port": 80, "nodePort": port}, check=check)


def test_a_placeholder_refuses_a_real_run_and_leaves_check_mode_open(apply, core):
    core.create_namespace({"metadata": {"name": "portside-node-ports"}})
    held = {"metadata": {"name": "held"}, "spec": {"type": "NodePort", "ports": [{"port": 1, "nodePort": 30012}]}}
    core.create_namespaced_service("portside-node-ports", held)
    try:
        assert "a placeholder holds it now" in apply({"port": 80, "nodePort": 30012}, check=True)["not_checked"][0]
        with pytest.raises(PortsideError, match="the port is reserved or not in node_port_range"):
            apply({"port": 80, "nodePort": 30012})
    finally:
        core.delete_namespaced_service("held", "portside-node-ports")


def test_an_old_port_that_is_taken_or_out_of_range_gives_way_to_a_new_one(apply, live, core, namespace, kubeconfig):
    apply()
    (old,) = numbers(live())
    core.delete_namespaced_service("web", namespace)
    taker = {"metadata": {"name": "taker"}, "spec": {"type": "NodePort", "ports": [{"port": 1, "nodePort": old}]}}
    core.create_namespaced_service(namespace, taker)
    assert apply()["node_ports"][0]["node_port"] != old
    entry = {"spec": {"ports": [{"port": 80, "nodePort": 443}]}}
    records.update(Kubectl(kubeconfig), "portside-service-ports", {f"{namespace}.low": entry})
    assert apply(name="low")["node_ports"][0]["node_port"] >= 30000
