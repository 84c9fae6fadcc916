"""Have the cluster sign the kubelets' serving certificates. Kubernetes itself approves no request for one."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from ..._host.kube.kubectl import Kubectl
from ..._host.node import kubelet
from ..._host.system import commands, timeouts
from ..._model.base.errors import SITE, PortsideError
from ..._model.base.values import Json
from ..._model.node import serving_requests
from ..plan import Options, Plan

Addresses = Mapping[str, list[str]]


def plan(options: Options) -> Plan:
    kubectl, nodes, result = Kubectl(options["kubeconfig"]), options["nodes"], Plan()
    if kubectl.has_cluster:
        _plan_approvals(result, kubectl, nodes)
    if result.changes or not kubectl.has_cluster or kubelet.unreachable(kubectl, nodes):
        result.not_checked.append("the requests that the kubelets have yet to send")
        result.replan(partial(_await, kubectl=kubectl, nodes=nodes, timeout=options["wait_timeout"]))
    return result


def waiting(kubectl: Kubectl) -> list[str]:
    """A sentence for each node or other user that waits for a certificate."""
    newest = sorted(_pending(kubectl), key=lambda each: each["metadata"]["creationTimestamp"])
    return [
        f"The request {name} of {user} for a kubelet's serving certificate waits for approval. With "
        f"{serving_requests.FIELD} in portside_kubelet_config, {SITE} approves a node's request for its own name."
        for user, name in {each["spec"].get("username"): each["metadata"]["name"] for each in newest}.items()
    ]


def _pending(kubectl: Kubectl) -> list[Json]:
    return serving_requests.pending(kubectl.get("certificatesigningrequests"))


def _plan_approvals(result: Plan, kubectl: Kubectl, nodes: Addresses) -> None:
    for request in _pending(kubectl):
        name, node = request["metadata"]["name"], serving_requests.node_of(request)
        if not node or node not in nodes:
            continue
        if objection := serving_requests.objection(request, nodes[node]):
            result.warnings.append(f"The certificate request {name} of {node} is not approved: {objection}.")
        else:
            approve = partial(kubectl.run, "certificate", "approve", f"certificatesigningrequests/{name}")
            result.change(f"approve the request {name} of the kubelet on {node}", approve)


def _await(result: Plan, kubectl: Kubectl, nodes: Addresses, timeout: int) -> None:
    """Approve requests as they come, until every kubelet answers.

    A kubelet serves nothing until it has its certificate, and asks for it a moment after it starts.
    """

    def obstacle() -> str | None:
        result.plan_and_execute(partial(_plan_approvals, kubectl=kubectl, nodes=nodes))
        return "\n".join(f"{node}: {reason}" for node, reason in kubelet.unreachable(kubectl, nodes).items())

    if reasons := commands.wait(obstacle, timeout, interval=1):
        raise PortsideError(
            f"the API server does not reach these kubelets after {timeouts.scaled(timeout)} s:",
            reasons,
            *dict.fromkeys(result.warnings),
        )
