"""Placeholders, against a real API server with a wide range. It has no controllers, so a thread ends namespaces."""

import threading
from contextlib import contextmanager, suppress

import kubernetes
import pytest
from kubernetes.client import ApiException

from ansible_collections.portside.k8s.plugins.module_utils._host.kube.kubectl import Kubectl
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan
from ansible_collections.portside.k8s.plugins.module_utils._ops.ports import node_ports
from tests.support import servers
from tests.support.marks import slow
from tests.support.playbooks import eventually

OURS = "portside-node-ports"


class Cluster:
    def __init__(self, kubeconfig, server_range):
        self.kubeconfig, self.range = str(kubeconfig), server_range
        self.core = kubernetes.client.CoreV1Api(kubernetes.config.new_client_from_config(self.kubeconfig))

    def converge(self, allowed, reserved="", own="", check=False, old=None, server=None):
        plan, rules = Plan(), {"range": allowed, "reserved": reserved, "cluster": own}
        change = (lambda: plan.then(server)) if server else lambda: None
        node_ports.converge(plan, Kubectl(self.kubeconfig), rules, old or self.range, change_server=change)
        return {**plan.carry_out(check, True), "warnings": plan.warnings}

    def take(self, port=None, name=None, **spec):
        metadata = {"name": name} if name else {"generateName": "s"}
        body = {"metadata": metadata, "spec": {"type": "NodePort", "ports": [{"port": 1, "nodePort": port}], **spec}}
        return self.core.create_namespaced_service("default", body).spec.ports[0].node_port

    def held(self):
        return {port.node_port for each in self.core.list_namespaced_service(OURS).items for port in each.spec.ports}

    def end_namespaces(self, done):
        while not done.wait(0.3):
            for each in self.core.list_namespace(field_selector="status.phase=Terminating").items:
                with suppress(ApiException):
                    each.spec.finalizers = []
                    self.core.replace_namespace_finalize(each.metadata.name, each)


@contextmanager
def serving(folder, ca, server_range):
    with servers.api_server(folder, ca, f"--service-node-port-range={server_range}") as kubeconfig:
        cluster, done = Cluster(kubeconfig, server_range), threading.Event()
        thread = threading.Thread(target=cluster.end_namespaces, args=(done,))
        thread.start()
        try:
            yield cluster
        finally:
            done.set()
            thread.join()


@pytest.fixture(scope="module")
def server(tmp_path_factory, ca):
    with serving(tmp_path_factory.mktemp("ports"), ca, "80-400") as cluster:
        yield cluster


@pytest.fixture
def cluster(server):
    yield server
    for name in ("default", OURS):
        server.core.delete_collection_namespaced_service(name, label_selector="component!=apiserver")


def test_a_reserved_port_is_neither_given_nor_dealt(cluster):
    cluster.converge("80-400", reserved="80-389", own="22,395")
    with pytest.raises(ApiException, match="already allocated"):
        cluster.take(395)
    assert sorted(cluster.take() for _ in range(10)) == [390, 391, 392, 393, 394, 396, 397, 398, 399, 400]
    with pytest.raises(ApiException, match="range is full"):
        cluster.take()


def test_placeholders_follow_the_list_are_restored_and_go_with_it(cluster):
    assert cluster.converge("80,300-400", check=True)["changes"] == ["hold 219 node ports with placeholders"]
    assert cluster.held() == set()
    assert [cluster.converge("80,300-400")["changed"] for _ in range(2)] == [True, False]
    assert cluster.held() == set(range(81, 300))
    cluster.core.delete_namespaced_service("ports-00250", OURS)
    cluster.core.patch_namespaced_service("ports-00000", OURS, [{"op": "remove", "path": "/metadata/labels"}])
    assert cluster.converge("80,90,300-400")["changed"]
    assert cluster.held() == set(range(81, 300)) - {90}
    assert all(each.metadata.labels for each in cluster.core.list_namespaced_service(OURS).items)
    assert [cluster.converge("80-400")["changed"] for _ in range(2)] == [True, False]
    assert cluster.take(81) == 81
    assert cluster.core.list_namespace(field_selector=f"metadata.name={OURS},status.phase=Active").items == []


def test_ports_in_use_refuse_a_list_a_narrower_range_and_a_reservation(cluster):
    cluster.take(90, "web")
    cluster.take(350, "balanced", type="LoadBalancer", externalTrafficPolicy="Local", healthCheckNodePort=91)
    for allowed in ("80,300-400", "300-400"):
        with pytest.raises(PortsideError, match=r"in use by default/web \(90\), default/balanced \(91\)\."):
            cluster.converge(allowed)
    with pytest.raises(PortsideError, match=r"node_port_reserved: .* default/balanced \(350\)"):
        cluster.converge("80-400", reserved="350")
    assert "default/web (90)" in cluster.converge("80-400", own="90,92")["warnings"][0]
    assert cluster.held() == {92}


def test_no_service_gets_a_gap_between_the_restart_and_the_placeholders(cluster):
    def restart():
        def refused():
            try:
                outcome = cluster.take(next(ports))
            except ApiException as error:
                outcome = error
            assert "is changing the node ports" in str(outcome)

        ports = iter(range(81, 200))
        eventually(refused)
        cluster.core.delete_collection_namespaced_service("default", label_selector="component!=apiserver")
        for _ in range(20):
            with suppress(ApiException):
                assert cluster.take() >= 300
        assert cluster.take(80) == 80

    cluster.converge("80,300-400", old="300-400", server=restart)
    assert cluster.held() == set(range(81, 300))
    assert not cluster.converge("80,300-400")["changed"]


def test_placeholders_go_before_the_range_narrows_and_return_if_that_fails(cluster):
    def restart():
        assert cluster.held() == set()
        raise PortsideError("rolled back")

    cluster.converge("80,300-400")
    with pytest.raises(PortsideError, match="rolled back"):
        cluster.converge("300-400", server=restart)
    assert cluster.held() == set(range(81, 300))
    assert not cluster.converge("80,300-400")["changed"]


@slow
def test_a_list_with_a_gap_of_thirty_thousand_ports_gives_out_only_its_own(tmp_path, ca):
    with serving(tmp_path, ca, "80-32767") as cluster:
        cluster.converge("80,30000-32767")
        with pytest.raises(ApiException, match="already allocated"):
            cluster.take(81)
        assert min(cluster.take() for _ in range(200)) >= 30000
        assert cluster.take(80) == 80
