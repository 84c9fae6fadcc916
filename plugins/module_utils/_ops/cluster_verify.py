"""Prove that the cluster works: its nodes are Ready, its DNS runs and its public ports answer."""

from __future__ import annotations

from functools import partial

from .._host import commands, web
from .._host.kubectl import Kubectl
from .._model import addresses, readiness, traefik
from .._model.errors import PortsideError
from .._model.values import Json, dig
from . import cluster_kubelets, waiting
from .plan import Options, Plan


def plan(options: Options) -> Plan:
    result = Plan(result={"answers": {}, "verified": False, "overrides": []})
    result.not_checked.append("whether the nodes are Ready and the public ports answer")
    result.then(partial(_verify, result, Kubectl(options["kubeconfig"]), options))
    return result


def _verify(result: Plan, kubectl: Kubectl, options: Options) -> None:
    names, timeout = options["nodes"], options["wait_timeout"]
    nodes = kubectl.get("nodes", *names)
    reporting = [node["metadata"]["name"] for node in nodes]
    cluster_kubelets.read_back(result, kubectl, reporting, options["kubelet_config"] or {}, options["on_override"])
    if not options["require_network"] and nodes and all(map(_lacks_network, nodes)):
        result.warnings.append(
            "The cluster has no pod network, so its nodes are not Ready and no port was checked. Install a CNI."
        )
        return
    wanted = [{"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}} for name in names] or nodes
    add_ons = kubectl.get("daemonset/kube-proxy", "deployment/coredns", "--namespace=kube-system")
    add_ons += kubectl.get("daemonset", traefik.NAME, f"--namespace={traefik.NAMESPACE}")
    waiting.until_ready(kubectl, wanted + add_ons, timeout)

    ports = {scheme: options[f"{scheme}_port"] for scheme in ("http", "https") if options[f"{scheme}_port"]}
    for node in kubectl.get("nodes", *names):
        address = next(entry["address"] for entry in node["status"]["addresses"] if entry["type"] == "InternalIP")
        for scheme, port in ports.items():
            url = f"{scheme}://{addresses.join_host_port(address, port)}/"
            if reason := commands.wait(partial(_ask, url, result.result["answers"]), timeout):
                raise PortsideError(
                    f"Port {port} of {node['metadata']['name']} does not answer after {timeout} s: {reason}\n"
                    "Check that no firewall drops it, and that the CNI maps host ports."
                )
    result.result["verified"] = True


def _lacks_network(node: Json) -> bool:
    return "NetworkPluginNotReady" in dig(readiness.condition(node, "Ready"), "message", default="")


def _ask(url: str, answers: Json) -> str | None:
    try:
        answers[url] = web.status(url)
    except PortsideError as error:
        return str(error)
    return None
