"""Move a node's pods elsewhere, within their disruption budgets, and open the node again.

`kubectl drain` evicts all pods at once. A Service without a budget, whose two pods ran on that node and took 10 s to
start, was away for 10.8 s with it, and never with this. It also refuses a node with a pod that has no controller, or
deletes that pod with --force, where an upgrade must leave it running.
"""

from __future__ import annotations

import time
from functools import partial

from ..._host.kube import node_objects
from ..._host.kube.kubectl import Kubectl
from ..._host.system import commands, timeouts
from ..._model.base import addresses
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig, required
from ..._model.kube import objects, readiness
from ..plan import Options, Plan

# On a node that we cordoned, so that one which somebody else cordoned stays so.
_MARK = "portside.k8s/cordoned"
# Its value where the node is drained only for a change of settings, so that the next run may finish that.
_FOR_CHANGE = "for-a-change"
_REPLACEMENT_SECONDS = 90


def plan(options: Options) -> Plan:
    kubectl, result = Kubectl(options["kubeconfig"]), Plan()
    name = required(options, "node_name", addresses.node_name)
    nodes = node_objects.by_name(kubectl)
    if name not in nodes:
        raise PortsideError(f"node_name: the cluster has no node {name}.")
    if options["state"] == "open":
        if _MARK in dig(nodes[name], "metadata", "annotations", default={}):
            result.change(f"uncordon {name}", partial(_cordon, kubectl, name, None))
    elif len(nodes) == 1:
        result.warnings.append(f"{name} is the only node, so its pods have nowhere to go, and keep running.")
        _warn_of_staying(result, name, _pods(kubectl, name, force=True))
    else:
        converge(result, kubectl, nodes[name], options["timeout"], options["force"], options["for_change"])
    return result


def finish_change(result: Plan, kubectl: Kubectl, node: Json) -> None:
    """Uncordon a node that was drained for a change of settings, by a run that was then interrupted."""
    if dig(node, "metadata", "annotations", _MARK) == _FOR_CHANGE:
        name = node["metadata"]["name"]
        result.change(f"uncordon {name}, after an interrupted change", partial(_cordon, kubectl, name, None))


def converge(result: Plan, kubectl: Kubectl, node: Json, timeout: int, force: bool, for_change: bool = False) -> None:
    """Cordon the node and evict its pods. With `force`, also those that have no controller."""
    name = node["metadata"]["name"]
    is_ours = _MARK in dig(node, "metadata", "annotations", default={}) or not dig(node, "spec", "unschedulable")
    if not dig(node, "spec", "unschedulable"):
        result.change(f"cordon {name}", partial(_cordon, kubectl, name, _FOR_CHANGE if for_change else "true"))
    pods = _pods(kubectl, name, force=True)
    if not force:
        _warn_of_staying(result, name, pods)
    if moving := [pod for pod in pods if force or _owner(pod)]:
        _warn_of_losses(result, name, moving)
        result.change(f"evict {len(moving)} pods from {name}")
        result.not_checked.append("whether the disruption budgets let those pods go")
    with result.on_failure(lambda _: _cordon(kubectl, name, None) if is_ours else None):
        result.then(partial(_evict_all, kubectl, name, timeout, force))


def warn_of_removal(result: Plan, kubectl: Kubectl, name: str) -> None:
    """Warn of what is lost with a node, also in pods that no drain evicts, or on a node that is down."""
    _warn_of_losses(result, name, kubectl.get("pods", "--all-namespaces", f"--field-selector=spec.nodeName={name}"))


def _warn_of_staying(result: Plan, name: str, pods: list[Json]) -> None:
    result.warnings += [
        f"{objects.label(pod)} stays on {name}, as no controller would make it again."
        for pod in pods
        if not _owner(pod)
    ]


def _warn_of_losses(result: Plan, name: str, pods: list[Json]) -> None:
    """Warn of each pod and each emptyDir that is lost.

    One warning each, as Ansible prints a warning once however many tasks repeat it.
    """
    for pod in pods:
        if not _owner(pod):
            result.warnings.append(f"{objects.label(pod)} on {name} is deleted, and no controller makes it again.")
        result.warnings += [
            f"{objects.label(pod)} on {name} loses the data in its emptyDir volume {volume['name']}."
            for volume in dig(pod, "spec", "volumes", default=[])
            if "emptyDir" in volume
        ]


def _cordon(kubectl: Kubectl, name: str, mark: str | None) -> None:
    """Cordon the node with this mark, or with None, uncordon it."""
    patch = {"metadata": {"annotations": {_MARK: mark}}, "spec": {"unschedulable": bool(mark)}}
    kubectl.patch(patch, "node", name)


def _owner(pod: Json) -> Json:
    return next((each for each in dig(pod, "metadata", "ownerReferences", default=[]) if each.get("controller")), {})


def _pods(kubectl: Kubectl, name: str, force: bool) -> list[Json]:
    running = f"--field-selector=spec.nodeName={name},status.phase!=Succeeded,status.phase!=Failed"
    staying = ("DaemonSet", "Node", *(() if force else (None,)))
    return [pod for pod in kubectl.get("pods", "--all-namespaces", running) if _owner(pod).get("kind") not in staying]


def _evict_all(kubectl: Kubectl, name: str, timeout: int, force: bool) -> None:
    patient_until = time.monotonic() + timeouts.scaled(min(_REPLACEMENT_SECONDS, timeout / 2))

    def obstacle() -> str | None:
        reasons = []
        for pod in _pods(kubectl, name, force):
            if dig(pod, "metadata", "deletionTimestamp"):
                reasons.append(f"{objects.label(pod)} is still stopping.")
            elif time.monotonic() < patient_until and _is_last_to_serve(kubectl, pod):
                reasons.append(f"{objects.label(pod)} waits for another replica.")
            else:
                reasons.append(f"{objects.label(pod)}: {_evict(kubectl, pod)}")
        return "\n".join(reasons)

    if reasons := commands.wait(obstacle, timeout, interval=1):
        raise PortsideError(
            f"{name} is not drained after {timeouts.scaled(timeout)} s, and is as open to pods as it was:\n{reasons}\n"
            "Give that workload room in its disruption budget, or raise drain_timeout."
        )


def _is_last_to_serve(kubectl: Kubectl, pod: Json) -> bool:
    """Whether this pod must stay until another replica is ready elsewhere.

    Without a disruption budget, all replicas could go at once.
    """
    owner = _owner(pod)
    if owner.get("kind") not in ("ReplicaSet", "StatefulSet"):
        return False
    place = f"--namespace={pod['metadata']['namespace']}"
    wanted = [dig(each, "spec", "replicas") for each in kubectl.get(f"{owner['kind']}.apps", owner["name"], place)]
    replicas = [
        each
        for each in kubectl.get("pods", place)
        if _owner(each).get("uid") == owner["uid"] and not dig(each, "metadata", "deletionTimestamp")
    ]
    if wanted in ([], [1]) or any(
        readiness.condition(each, "PodScheduled").get("status") == "False" for each in replicas
    ):
        return False
    ready = [each for each in replicas if readiness.is_ready(each)]
    closed = kubectl.run("get", "nodes", "--field-selector=spec.unschedulable=true", "--output=name").stdout.split()
    # Nodes that are drained side by side agree on the one that stays.
    is_first = pod["metadata"]["name"] == min((each["metadata"]["name"] for each in ready), default=None)
    return is_first and all(f"node/{each['spec']['nodeName']}" in closed for each in ready)


def _evict(kubectl: Kubectl, pod: Json) -> str:
    place = {key: pod["metadata"][key] for key in ("namespace", "name")}
    path = "--raw=/api/v1/namespaces/{namespace}/pods/{name}/eviction".format(**place)
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": place}
    answer = kubectl.on([eviction], "create", path, check=False, timeout=30)
    return "it is still stopping." if answer.ok else answer.tail(1)
