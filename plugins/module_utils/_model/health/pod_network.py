"""Trying the pod network: which pods serve for it, and what to say when it fails.

A target is a pod with its `node`, its `addresses`, and the `port` that it listens on, if any.
"""

from __future__ import annotations

from collections.abc import Iterable

from ..._addons.registry import POD_NETWORKS
from ..base.values import Json, dig
from ..kube import objects, readiness

_ANY_NEED = "Check that the firewalls and security groups between the nodes pass what the CNI's manual names."


def targets(pods: Iterable[Json]) -> dict[str, Json]:
    """One running pod for each node that has any, by the node's name."""
    found: dict[str, Json] = {}
    for pod in pods:
        own = [each["ip"] for each in dig(pod, "status", "podIPs", default=[])]
        is_leaving = dig(pod, "metadata", "deletionTimestamp")
        if own and readiness.is_ready(pod) and not is_leaving and not pod["spec"].get("hostNetwork"):
            listening = [each for each in pod["spec"]["containers"][0].get("ports", []) if each["protocol"] == "TCP"]
            port = listening[0]["containerPort"] if listening else None
            found.setdefault(pod["spec"]["nodeName"], {"node": pod["spec"]["nodeName"], "addresses": own, "port": port})
    return found


def next_node(node: str, nodes: Iterable[str]) -> list[str]:
    """The node that comes after this one in a ring, so that each is tried once. Empty if there is no other."""
    others = sorted(set(nodes) - {node})
    return ([each for each in others if each > node] or others)[:1]


def failure(source: str, reasons: dict[str, str], cni: str | None) -> str:
    """The message for pods that cannot be reached from `source`. `reasons` has the cause for each node."""
    names, first = ", ".join(reasons), next(iter(reasons.values()))
    advice = POD_NETWORKS[cni].advice if cni in POD_NETWORKS else _ANY_NEED
    return f"Pods on {source} cannot reach pods on {names} by TCP: {first}. {advice}"


def probe_pod(name: str, node: str, image: str) -> Json:
    """A pod that only has an address. It ends by itself if the run that made it is killed."""
    restricted = {
        "runAsNonRoot": True,
        "runAsUser": 65535,
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    container = {"name": "pause", "image": image, "imagePullPolicy": "IfNotPresent", "securityContext": restricted}
    pod = objects.one_time_pod(name, node, [container], activeDeadlineSeconds=600)
    pod["metadata"]["labels"] = {"app.kubernetes.io/name": "portside-probe"}
    return pod
