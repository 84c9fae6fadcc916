"""Set the nodes' labels and taints, and remove those that we set earlier."""

from __future__ import annotations

from functools import partial

from ..._host.kube import node_objects
from ..._host.kube.kubectl import Kubectl
from ..._host.system import commands, timeouts
from ..._model.base import values
from ..._model.base.errors import PortsideError, about
from ..._model.base.values import Json
from ..._model.node import node_labelling
from ..membership import drain
from ..plan import Options, Plan

_ATTEMPTS = 5


def plan(options: Options) -> Plan:
    wanted = values.required(options, "nodes", node_labelling.requests)
    kubectl = Kubectl(options["kubeconfig"])
    result = Plan()
    nodes = node_objects.by_name(kubectl) if wanted and kubectl.has_cluster else {}
    _plan(result, kubectl, nodes, {name: request for name, request in wanted.items() if name in nodes})
    if late := {name: request for name, request in wanted.items() if name not in nodes}:
        result.not_checked += [f"the labels and taints of {name}: it has not joined yet" for name in late]
        result.replan(partial(_await, kubectl=kubectl, wanted=late, timeout=options["wait_timeout"]))
    return result


def _await(result: Plan, kubectl: Kubectl, wanted: dict[str, node_labelling.Request], timeout: int) -> None:
    nodes: dict[str, Json] = {}

    def absent() -> str:
        nodes.update(node_objects.by_name(kubectl))
        return ", ".join(name for name in wanted if name not in nodes)

    if names := commands.wait(absent, timeout):
        raise PortsideError(
            f"nodes: {names}: not registered after {timeouts.scaled(timeout)} s. "
            "Compare the name with `kubectl get nodes`, and check `journalctl -u kubelet` there."
        )
    _plan(result, kubectl, nodes, wanted)


def _plan(result: Plan, kubectl: Kubectl, nodes: dict[str, Json], wanted: dict[str, node_labelling.Request]) -> None:
    for name, request in wanted.items():
        old = node_labelling.state(nodes[name])
        with about(f"nodes: {name}"):
            new = node_labelling.changed(old, request)
        if new != old:
            write = partial(_write, kubectl, nodes[name], request)
            result.change(f"update the labels and taints of {name}", write, values.pretty(old), values.pretty(new))
        drain.finish_change(result, kubectl, nodes[name])


def _write(kubectl: Kubectl, node: Json, request: node_labelling.Request) -> None:
    name = node["metadata"]["name"]
    for _ in range(_ATTEMPTS):
        patch = node_labelling.patch(node, node_labelling.changed(node_labelling.state(node), request))
        if (answer := kubectl.patch(patch, "node", name, check=False)).ok:
            return
        if "(Conflict)" not in answer.stderr:
            break
        node = next(iter(kubectl.get("node", name)), node)  # if it is gone, the next patch says so
    raise PortsideError(f"nodes: {name}: its labels and taints were not written: {answer.tail()}")
