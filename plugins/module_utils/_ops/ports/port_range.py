"""The node port range of a running control plane: the kernel's source ports, the flag and the placeholders."""

from __future__ import annotations

from collections.abc import Callable

from ..._addons import registry
from ..._host.control_plane import static_pods
from ..._host.kube import records
from ..._host.kube.kubectl import Kubectl
from ..._host.system import network
from ..._model.control_plane.components import APISERVER
from ..._model.control_plane.flags import NODE_PORT_RANGE
from ..._model.control_plane.static_pod import Request
from ..._model.kubeadm.intent import NodePortRequest
from ..._model.ports import ports, service_ports
from ..plan import Plan
from . import node_ports, source_ports


def converge(
    result: Plan, kubectl: Kubectl, asked: NodePortRequest, request: Request, server: Callable[[], None]
) -> None:
    """Plan the range around the API server's change, which `server` plans.

    A range that nobody has asked us about is left as it is.
    """
    stored = records.load(kubectl, records.NODE_PORTS)
    old = node_ports.range_of(static_pods.read(APISERVER)[1])
    flag = ports.DEFAULT_RANGE if NODE_PORT_RANGE in request.remove else None
    allowed = asked.allowed or request.flags.get(NODE_PORT_RANGE, [flag])[-1]
    if not (allowed or stored or asked.reserved):
        server()
        return
    allowed = allowed or (stored["range"] if stored and ports.enclosing(stored["range"]) == old else old)
    rules = {
        "range": allowed,
        "reserved": stored.get("reserved", "") if asked.reserved is None else ports.text(asked.reserved),
        "cluster": ports.text(_cluster_ports(kubectl)),
    }
    node_ports.converge(result, kubectl, rules, old, asked.exempt, server)
    source_ports.converge(result, allowed)


def _cluster_ports(kubectl: Kubectl) -> set[int]:
    """The ports of the cluster's programs and of SSH, also where settings have moved them.

    On loopback, sshd listens only for its users' tunnels.
    """
    moved = {
        each.port
        for each in network.listeners()
        if each.program in ports.CLUSTER_PROGRAMS or (each.program == "sshd" and not each.is_local)
    }
    if moved - set(ports.CLUSTER_PORTS):  # kube-proxy also listens for the health checks of Services
        moved -= {each["node_port"] for each in service_ports.listed(kubectl.services()) if each["health_check"]}
    return {*ports.CLUSTER_PORTS, *registry.PORTS, *moved}
