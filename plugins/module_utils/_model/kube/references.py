"""What a pod refers to, and what it belongs to."""

from __future__ import annotations

from ..base.values import Json, dig


def uses(pod: Json, kind: str, name: str) -> bool:
    """Whether the pod gets variables or files from the Secret or ConfigMap of that name."""
    key, spec = {"Secret": "secret", "ConfigMap": "configMap"}[kind], pod["spec"]
    containers = [*spec.get("initContainers", []), *spec["containers"]]
    volumes = spec.get("volumes", [])
    volumes = [*volumes, *(source for each in volumes for source in dig(each, "projected", "sources", default=[]))]
    named = [
        *(dig(source, f"{key}Ref", "name") for each in containers for source in each.get("envFrom", [])),
        *(dig(entry, "valueFrom", f"{key}KeyRef", "name") for each in containers for entry in each.get("env", [])),
        *(dig(each, key, field) for each in volumes for field in ("name", "secretName")),
    ]
    return name in named


def started_at(pod: Json) -> str | None:
    """When the longest-running of its containers started. None if none runs."""
    statuses = dig(pod, "status", "containerStatuses", default=[])
    return min(filter(None, (dig(each, "state", "running", "startedAt") for each in statuses)), default=None)


def workload(pod: Json) -> str:
    """The pod's controller, or else the pod, as kubectl names it: like deployment/web."""
    owners = [each for each in dig(pod, "metadata", "ownerReferences", default=[]) if each.get("controller")]
    kind, name = (owners[0]["kind"], owners[0]["name"]) if owners else ("Pod", pod["metadata"]["name"])
    if kind == "ReplicaSet" and (suffix := dig(pod, "metadata", "labels", "pod-template-hash")):
        kind, name = "Deployment", name.removesuffix(f"-{suffix}")
    return f"{kind.lower()}/{name}"
