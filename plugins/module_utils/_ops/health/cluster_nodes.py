"""The cluster's nodes, each with its address and its pod subnet."""

from __future__ import annotations

from ..._host.kube import node_objects
from ..._host.kube.kubectl import Kubectl
from ..._host.system import commands
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..plan import Options, Plan


def plan(options: Options) -> Plan:
    kubectl = Kubectl(options["kubeconfig"])
    result = Plan(result={"nodes": _nodes(kubectl) if kubectl.has_cluster else []})

    def absent() -> list[str]:
        return sorted(set(options["expect"]) - {node["name"] for node in result.result["nodes"]})

    def obstacle() -> str:
        result.result["nodes"] = _nodes(kubectl)
        return ", ".join(absent())

    def wait() -> None:
        if names := commands.wait(obstacle, options["wait_timeout"], interval=0.3):
            raise PortsideError(
                f"{names}: not registered with a pod subnet after {options['wait_timeout']} s. "
                "Check `journalctl -u kubelet` there, and that pod_cidr has a /24 for each node."
            )

    if absent() or not kubectl.has_cluster:
        result.not_checked.append("the nodes that have not joined yet")
        result.then(wait)
    return result


def _nodes(kubectl: Kubectl) -> list[Json]:
    return node_objects.pod_subnets(node_objects.listed(kubectl))
