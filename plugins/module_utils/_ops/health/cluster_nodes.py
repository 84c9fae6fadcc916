"""The cluster's nodes, each with its address and its pod subnet."""

from __future__ import annotations

from ..._host.kube import node_objects
from ..._host.kube.kubectl import Kubectl
from ..._host.system import commands, timeouts
from ..._model.base.errors import PortsideError
from ..plan import Options, Plan


def plan(options: Options) -> Plan:
    kubectl, result = Kubectl(options["kubeconfig"]), Plan(returns={"nodes": []})

    def absent() -> str:
        nodes = result.returns["nodes"] = node_objects.pod_subnets(node_objects.listed(kubectl))
        return ", ".join(sorted(set(options["expect"]) - {node["name"] for node in nodes}))

    def wait() -> None:
        if names := commands.wait(absent, options["wait_timeout"], interval=0.3):
            raise PortsideError(
                f"{names}: not registered with a pod subnet after {timeouts.scaled(options['wait_timeout'])} s. "
                "Check `journalctl -u kubelet` there, and that pod_cidr has a /24 for each node."
            )

    if not kubectl.has_cluster or absent():
        result.not_checked.append("the nodes that have not joined yet")
        result.then(wait)
    return result
