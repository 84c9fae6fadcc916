"""Prove that the cluster works: its nodes are Ready, its DNS runs and its public ports answer."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from .._host import cni_files, commands, web
from .._host.config_maps import SYSTEM
from .._host.kubectl import Kubectl
from .._model import addresses, health, ingress, objects, readiness, service_ports, traefik
from .._model.errors import PortsideError
from .._model.values import Json, dig
from . import add_on_config, cluster_kubelets, waiting
from .plan import Options, Plan

# Ready pods answer at once, but kube-proxy may lag.
_ANSWER_SECONDS, _HOPELESS_SECONDS = 90, 10


def plan(options: Options) -> Plan:
    kubectl = Kubectl(options["kubeconfig"])
    result = Plan(result={"answers": {}, "verified": False, "overrides": [], "node_ports": []})
    if kubectl.has_cluster:
        result.result["node_ports"] = service_ports.listed(kubectl.services())
    result.not_checked.append("whether the nodes are Ready and the public ports answer")
    result.then(partial(_verify, result, kubectl, options))
    return result


def _verify(result: Plan, kubectl: Kubectl, options: Options) -> None:
    names, timeout = options["nodes"], options["wait_timeout"]
    nodes = kubectl.get("nodes", *names)
    reporting = [node["metadata"]["name"] for node in nodes]
    cluster_kubelets.read_back(result, kubectl, reporting, options["kubelet_config"] or {}, options["on_override"])
    if not options["require_network"] and nodes and all(map(readiness.lacks_network, nodes)):
        result.warnings.append(
            "The cluster has no pod network, so its nodes are not Ready and no port was checked. Install a CNI."
        )
        return
    wanted = [{"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}} for name in names] or nodes
    add_ons = kubectl.get("daemonset/kube-proxy", "deployment/coredns", SYSTEM)
    controller = next(iter(kubectl.get("daemonset", traefik.NAME, f"--namespace={traefik.NAMESPACE}")), {})
    waiting.until_ready(kubectl, wanted + add_ons + ([controller] if controller else []), timeout, is_add_on=True)

    if options["spread_dns"]:
        result.replan(partial(_spread_dns, kubectl=kubectl, timeout=timeout))
    ports = {scheme: options[f"{scheme}_port"] for scheme in ("http", "https") if options[f"{scheme}_port"]}
    selector = dig(controller, "spec", "template", "spec", "nodeSelector", default={})
    serving = ingress.selected(kubectl.get("nodes"), selector) if ports else []
    if ports and not serving:
        raise ingress.no_node_matches(selector)
    for node in (each for each in serving if not names or each["metadata"]["name"] in names):
        for scheme, port in ports.items():
            unmapped = cni_files.without_port_mapping() if port in traefik.host_ports(controller) else None
            seconds = min(timeout, _HOPELESS_SECONDS if unmapped else _ANSWER_SECONDS) if controller else timeout
            for address in health.internal_addresses(node):
                url = f"{scheme}://{addresses.join_host_port(address, port)}/"
                if reason := commands.wait(partial(_ask, url, result.result["answers"]), seconds):
                    raise PortsideError(
                        f"Port {port} of {node['metadata']['name']} does not answer after {seconds} s: {reason}\n"
                        + _advice(unmapped)
                    )
    result.result["verified"] = True


def _spread_dns(result: Plan, kubectl: Kubectl, timeout: int) -> None:
    """A new cluster starts both pods on its first node, and would lose its DNS with that one."""
    pods = add_on_config.DNS.pods(kubectl)
    if len(pods) > 1 and len({pod["spec"].get("nodeName") for pod in pods}) == 1:
        result.change(
            "move one CoreDNS pod to another node", partial(kubectl.on, [objects.reference(pods[0])], "delete")
        )
        result.then(
            lambda: waiting.until_ready(kubectl, kubectl.get(add_on_config.DNS.workload, SYSTEM), timeout, True)
        )


def _advice(unmapped: Path | None) -> str:
    if unmapped:
        return (
            f"The CNI has no port mapping, so it ignores the ingress's hostPort: {unmapped} lacks the portmap plugin. "
            "Add that, or set portside_ingress_mode: node_port."
        )
    return "Check that no firewall drops it, and that the CNI there maps host ports with the portmap plugin."


def _ask(url: str, answers: Json) -> str | None:
    try:
        answers[url] = web.status(url)
    except PortsideError as error:
        return str(error)
    return None
