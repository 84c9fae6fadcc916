"""When an object is ready, and why its pods are not."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress

from ..base.errors import PortsideError, remove_node_command
from ..base.values import Json, dig
from .objects import DEFINITION, group_kind, label

_CONDITIONS = {
    ("apiextensions.k8s.io", DEFINITION): "Established",
    ("apiregistration.k8s.io", "APIService"): "Available",
    ("batch", "Job"): "Complete",
    ("", "Pod"): "Ready",
    ("", "Node"): "Ready",
}
_CONTROLLERS = {("apps", kind) for kind in ("Deployment", "DaemonSet", "StatefulSet", "ReplicaSet")}


def is_awaited(item: Json) -> bool:
    """Whether this kind of object has a readiness to wait for."""
    return group_kind(item) in _CONDITIONS or group_kind(item) in _CONTROLLERS


def condition(item: Json, name: str) -> Json:
    """The status condition of that type, or {}."""
    return next((entry for entry in dig(item, "status", "conditions", default=[]) if entry["type"] == name), {})


def is_ready(node_or_pod: Json) -> bool:
    return condition(node_or_pod, "Ready").get("status") == "True"


def pending(item: Json, silent_nodes: int = 0) -> str | None:
    """What the object still waits for, or None when it is ready. Raises if it never will be.

    A workload may lack one pod for each of the `silent_nodes`, but not all.
    """
    if group_kind(item) in _CONTROLLERS:
        return _rollout(item, silent_nodes)
    phase = dig(item, "status", "phase")
    if phase == "Failed" or condition(item, "Failed").get("status") == "True":
        raise PortsideError(f"{label(item)} failed. {condition(item, 'Failed').get('message', '')}".strip())
    name = _CONDITIONS[group_kind(item)]
    if phase == "Succeeded" or condition(item, name).get("status") == "True" or dig(item, "spec", "suspend"):
        return None
    return f"not {name}. {condition(item, name).get('message', '')}".strip()


def are_ready(live: Iterable[Json]) -> bool:
    """Whether none of these objects has anything to wait for, and none has failed."""
    with suppress(PortsideError):
        return not any(map(pending, filter(is_awaited, live)))
    return False


def pod_selector(item: Json) -> list[str] | None:
    """kubectl's arguments for the pods that the object runs."""
    if item["kind"] == "Pod":
        return [f"--field-selector=metadata.name={item['metadata']['name']}"]
    labels = dig(item, "spec", "selector", "matchLabels")
    return ["--selector=" + ",".join(f"{key}={value}" for key, value in labels.items())] if labels else None


def pod_problems(pods: Iterable[Json]) -> list[str]:
    """A line for each pod that cannot be scheduled, and for each container that waits."""
    found = []
    for pod in pods:
        if condition(pod, "PodScheduled").get("status") == "False":
            found.append(f"{label(pod)}: {condition(pod, 'PodScheduled').get('message')}")
        found += [f"{label(pod)}: {state.get('reason')} {state.get('message', '')}" for _, state in _waiting(pod)]
    return found


def lacks_network(node: Json) -> bool:
    """Whether the node waits for a pod network."""
    return "NetworkPluginNotReady" in dig(condition(node, "Ready"), "message", default="")


def is_silent(node: Json) -> bool:
    """Whether the node's kubelet has stopped reporting."""
    return condition(node, "Ready").get("status") == "Unknown"


def check_reporting(nodes: Iterable[Json], daemon: str) -> None:
    """Refuse to roll out a DaemonSet while a node has stopped reporting, as it would stall there."""
    for node in nodes:
        if is_silent(node):
            raise PortsideError(
                f"{daemon} changes node by node, and would stall at {node['metadata']['name']}, which has stopped "
                f"reporting. Repair that node first, "
                f"or take it out with {remove_node_command(node['metadata']['name'])}."
            )


def unready(pods: Iterable[Json]) -> list[Json]:
    """The pods that are neither ready nor finished. The newest comes first, as the others may be of an old version."""
    found = [pod for pod in pods if not is_ready(pod) and dig(pod, "status", "phase") != "Succeeded"]
    return sorted(found, key=lambda pod: pod["metadata"]["creationTimestamp"], reverse=True)


def started_and_unready(pod: Json) -> list[str]:
    """The names of the pod's containers that are not ready and have run, and so have a log."""
    started = [each for each in _statuses(pod) if each.get("restartCount") or not dig(each, "state", "waiting")]
    return [each["name"] for each in started if not each.get("ready")]


def warnings(item: Json, pods: list[Json], events: Iterable[Json]) -> list[str]:
    """The events of the object and its pods, oldest first. A pod that is never made shows in a ReplicaSet's."""
    own = {(each["kind"], each["metadata"]["name"]) for each in (item, *pods)}
    found = []
    for event in sorted(events, key=lambda each: each.get("lastTimestamp") or each.get("eventTime") or ""):
        kind, name = (dig(event, "involvedObject", key, default="") for key in ("kind", "name"))
        if (kind, name) in own or (kind == "ReplicaSet" and ("Deployment", name.rpartition("-")[0]) in own):
            found.append(f"Event of {kind} {name}: {event.get('reason')}: {event.get('message', '').strip()}")
    return list(dict.fromkeys(found))


def failure(pod: Json) -> str | None:
    """What keeps the pod from running, in words that stay the same for as long as it lasts."""
    if "free ports" in condition(pod, "PodScheduled").get("message", ""):
        return f"another pod holds a host port of {label(pod)}."
    reasons = {state.get("reason") for _, state in _waiting(pod)}
    if "CrashLoopBackOff" in reasons:
        return f"{label(pod)} keeps exiting."
    return f"{label(pod)} cannot pull its image." if reasons & {"ErrImagePull", "ImagePullBackOff"} else None


def missing_image(item: Json, pods: Iterable[Json]) -> str | None:
    """A sentence if a pod's image does not exist, which waiting will not mend.

    Pods of an earlier, since corrected, version do not count.
    """
    wanted = _images(dig(item, "spec", "template", default=item))
    for pod in pods:
        for container, state in _waiting(pod):
            image, message = _images(pod)[container], state.get("message", "")
            hopeless = state.get("reason") == "InvalidImageName" or (
                state.get("reason") == "ErrImagePull" and re.search(r"not found|NotFound", message)
            )
            if hopeless and wanted.get(container) == image:
                return f"{label(item)} cannot start: there is no image {image}. {message}"
    return None


def _images(pod: Json) -> dict[str, str]:
    containers = [entry for kind in ("initContainers", "containers") for entry in dig(pod, "spec", kind, default=[])]
    return {entry["name"]: entry.get("image", "") for entry in containers}


def _statuses(pod: Json) -> list[Json]:
    kinds = ("initContainerStatuses", "containerStatuses")
    return [entry for kind in kinds for entry in dig(pod, "status", kind, default=[])]


def _waiting(pod: Json) -> list[tuple[str, Json]]:
    return [(entry["name"], entry["state"]["waiting"]) for entry in _statuses(pod) if dig(entry, "state", "waiting")]


def _rollout(item: Json, silent_nodes: int) -> str | None:
    """What a workload's rollout still waits for, or None when it is done."""
    status = item.get("status") or {}
    if status.get("observedGeneration", 0) < item["metadata"]["generation"]:
        return "its controller has not seen it yet"
    if item["kind"] == "DaemonSet":
        wanted = total = status.get("desiredNumberScheduled", 0)
        updated, available = status.get("updatedNumberScheduled", 0), status.get("numberAvailable", 0)
    else:
        wanted, total = item["spec"]["replicas"], status.get("replicas", 0)
        updated, available = status.get("updatedReplicas", 0), status.get("availableReplicas", 0)
    strategy = dig(item, "spec", "updateStrategy", default={})
    if item["kind"] == "ReplicaSet" or strategy.get("type") == "OnDelete":
        updated = wanted  # nothing replaces their old pods
    updated += dig(strategy, "rollingUpdate", "partition", default=0)
    needed = max(wanted - silent_nodes, min(wanted, 1))
    if updated >= needed and available >= needed and total <= wanted + silent_nodes:
        return None
    return f"of {wanted} pods, {min(updated, wanted)} are up to date and {available} available"
