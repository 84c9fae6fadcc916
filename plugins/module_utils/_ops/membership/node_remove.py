"""Take nodes out of the cluster, from another control plane: their pods, their Nodes and their etcd members."""

from __future__ import annotations

from functools import partial

from ..._addons.traefik import operation_status as ingress_addresses
from ..._host.control_plane import etcd
from ..._host.kube import node_objects, records
from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import kubeadm
from ..._host.system import commands, network
from ..._model.base import addresses, values
from ..._model.base.errors import SITE, PortsideError, suggestion
from ..._model.base.values import Json
from ..._model.control_plane import quorum
from ..._model.health import health
from ..._model.kube import readiness
from ..plan import Options, Plan
from . import drain

_KUBELET_PORT = ("status", "daemonEndpoints", "kubeletEndpoint", "Port")


def plan(options: Options) -> Plan:
    kubectl, result = Kubectl(), Plan()
    names = values.required(options, "nodes", values.words)
    members = etcd.members() if etcd.is_local() else []
    quorum.check_removal(members, names)
    if kubeadm.node_name() in names:
        raise PortsideError(
            f"nodes: {kubeadm.node_name()} cannot remove itself. Run this on a control plane that stays."
        )
    nodes = node_objects.by_name(kubectl)
    known = {*nodes, *map(quorum.label, members)}
    removed = records.load(kubectl, records.REMOVED_NODES).get("names", [])
    if name := min(set(names) - known - set(removed) - set(options["may_be_absent"]), default=None):
        raise PortsideError(f"nodes: the cluster has no node {name}.{suggestion(name, known)} Nothing was removed.")
    leaving = [nodes[name] for name in names if name in nodes and not options["keep_nodes"]]
    for node in leaving:
        _check_endpoint(node)
        drain.warn_of_removal(result, kubectl, node["metadata"]["name"])
    if not options["keep_nodes"]:  # before the drain, which gives DNS time to follow
        ingress_addresses.withdraw_addresses(result, kubectl, _unused_addresses(kubectl, nodes, names))
    for node in filter(_is_alive, leaving):
        drain.converge(result, kubectl, node, options["drain_timeout"], force=True)
    if fresh := sorted(known.intersection(names) - set(removed)):
        result.then(partial(records.update, kubectl, records.REMOVED_NODES, {"names": [*removed, *fresh][-1000:]}))
    for name in (node["metadata"]["name"] for node in leaving):
        result.change(f"delete the node {name}", partial(node_objects.delete, kubectl, name))
    # Unhealthy members first, so that the quorum holds at each step.
    for member in sorted(members, key=lambda each: each["is_healthy"]):
        if quorum.label(member) in names:
            result.change(f"remove the etcd member {quorum.label(member)}", partial(etcd.remove, member))
            result.then(partial(_await_api, kubectl))
            result.then(partial(node_objects.delete_static_pods, kubectl, quorum.label(member)))
    return result


def _unused_addresses(kubectl: Kubectl, nodes: dict[str, Json], leaving: list[str]) -> set[str]:
    """The addresses that no remaining node has, also those of a Node that somebody has deleted by hand."""
    by_node = {name: health.internal_addresses(node) for name, node in nodes.items()}
    known = set(ingress_addresses.published(kubectl) or []).union(*by_node.values())
    return known.difference(*(own for name, own in by_node.items() if name not in leaving))


def _await_api(kubectl: Kubectl) -> None:
    """Wait until the API answers steadily. The endpoint may have led to the server that has just lost its etcd."""
    if reason := commands.wait_steady(kubectl.why_not_ready, 90, 3):
        raise PortsideError(f"the API does not answer after the removal: {reason}")


def _is_alive(node: Json) -> bool:
    """Whether the node is Ready and its kubelet's port is open.

    A node counts as Ready for most of a minute after it dies, and its pods would never finish stopping.
    """
    port = values.dig(node, *_KUBELET_PORT, default=10250)
    is_ready = readiness.is_ready(node)
    return is_ready and any(not network.why_closed(each, port) for each in health.internal_addresses(node))


def _check_endpoint(node: Json) -> None:
    host = addresses.split_host_port(kubeadm.endpoint() or "localhost:0")[0]
    if set(network.resolve(host, (4, 6))) & set(health.internal_addresses(node)):
        raise PortsideError(
            f"nodes: the cluster's endpoint {host} is {node['metadata']['name']} itself. "
            f"First set control_plane_vip, or control_plane_endpoint to a load balancer, and run {SITE}."
        )
