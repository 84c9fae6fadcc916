"""Wait until a cluster is ready, and then until it passes the health check."""

from __future__ import annotations

from functools import partial

from ..._host.health import pod_traffic
from ..._host.kube import records
from ..._host.kube.kubectl import SYSTEM, Kubectl
from ..._host.kubeadm import kubeadm
from ..._host.system import commands
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig, mapping, merged, option
from ..._model.health import health
from ..._model.kube import objects, readiness
from ..._model.node import node_fields
from ..._model.ports import service_ports
from ..kube import kube_apply, waiting
from ..kubeadm import add_on_config, cluster_kubelets
from ..plan import Options, Plan
from . import cluster_health, cluster_probes
from .cluster_reading import Reading


def plan(options: Options) -> Plan:
    kubectl = Kubectl(options["kubeconfig"])
    result = Plan(returns={"answers": {}, "verified": False, "overrides": [], "node_ports": [], "traffic": None})
    if kubectl.has_cluster:
        result.returns["node_ports"] = service_ports.listed(kubectl.services())
    result.not_checked.append("whether the cluster works: its nodes, add-ons, pods' traffic, DNS and public ports")
    if options["spread_dns"]:
        result.not_checked.append("whether CoreDNS's pods all run on one node, in which case one is made again")
    result.then(partial(_verify, result, kubectl, options))
    return result


def _verify(result: Plan, kubectl: Kubectl, options: Options) -> None:
    names, timeout = options["nodes"], options["wait_timeout"]
    nodes = kubectl.get("nodes", *names)
    reporting = [node["metadata"]["name"] for node in nodes]
    fields = {name: _kubelet_fields(node, options) for name, node in zip(reporting, nodes)}
    cluster_kubelets.read_back(result, kubectl, fields, options["on_override"])
    if not options["require_network"] and nodes and all(map(readiness.lacks_network, nodes)):
        result.warnings.append(
            "The cluster has no pod network, so its nodes are not Ready and no port was checked. Install a CNI."
        )
        result.returns["not_checked"] = ["the cluster's health: it has no pod network"]
        return

    wanted = [objects.named("v1", "Node", name) for name in names] or nodes
    pods = kubectl.get("pods", SYSTEM, "--selector=tier=control-plane")
    # The health check asks this host's pods directly. Those of other control planes it knows only by their status.
    if {pod["spec"].get("nodeName") for pod in pods} != {kubeadm.node_name()}:
        wanted += [pod for pod in pods if pod["spec"].get("nodeName") in reporting]
    waiting.until_ready(kubectl, wanted + _add_ons(kubectl), timeout, is_add_on=True)
    if options["spread_dns"]:
        result.replan(partial(_spread_dns, kubectl=kubectl, timeout=timeout))
    result.then(partial(_await_health, result, kubectl, options))


def _kubelet_fields(node: Json, options: Options) -> Json:
    """What this node's kubelet must run with."""
    shared = node_fields.without(option(options, "kubelet_config", mapping) or {}, node_fields.annotated(node))
    return merged(shared, dig(options["node_kubelet_config"], node["metadata"]["name"], default={}))


def _add_ons(kubectl: Kubectl) -> list[Json]:
    """The add-ons' objects that exist. The health check names the missing ones."""
    recorded = [item for record in records.load(kubectl, records.ADD_ONS).values() for item in record["objects"]]
    listed = [*health.kubeadm_add_ons({}).values(), *filter(readiness.is_awaited, recorded)]
    return kube_apply.observe(kubectl, listed)[0]


def _await_health(result: Plan, kubectl: Kubectl, options: Options) -> None:
    readings = []

    def obstacle() -> str | None:
        readings.append(cluster := Reading(kubectl, scope=options["nodes"]))
        cluster_health.read(cluster)
        cluster_probes.run(cluster, health.public_ports(options), options["write_probes"])
        return "\n".join(cluster.problems)

    if problems := commands.wait(obstacle, min(options["wait_timeout"], health.CATCH_UP_SECONDS), interval=1):
        raise PortsideError("The cluster does not work:", problems, *readings[-1].warnings)
    cluster = readings[-1]
    result.warnings += cluster.warnings
    traffic = pod_traffic.between_workers(kubectl, cluster.ready_nodes().keys() - set(cluster.control_planes))
    result.returns.update(verified=True, answers=cluster.answers, not_checked=cluster.not_checked, traffic=traffic)


def _spread_dns(result: Plan, kubectl: Kubectl, timeout: int) -> None:
    """Delete one CoreDNS pod if all run on one node.

    A new cluster starts both on its first node, and would lose its DNS with that one.
    """
    pods = add_on_config.DNS.pods(kubectl)
    if len(pods) > 1 and len({pod["spec"].get("nodeName") for pod in pods}) == 1:
        result.change(
            "move one CoreDNS pod to another node", partial(kubectl.on, [objects.reference(pods[0])], "delete")
        )
        result.then(lambda: waiting.until_ready(kubectl, _add_ons(kubectl), timeout, True))
