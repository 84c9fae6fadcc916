"""Why a workload is not ready, in the words of its pods, their events and their logs."""

from __future__ import annotations

from collections.abc import Iterable

from ..._host.kube.kubectl import Kubectl
from ..._model.base.values import Json, dig
from ..._model.kube import readiness
from ..._model.kube.objects import label

_WORKLOADS, _PODS, _EVENTS, _LOG_LINES = 5, 2, 5, 10
# The kubelet removes an old container's log and then the container, and may do so while it answers.
_GONE = ("unable to retrieve container logs", "failed to try resolving symlinks in path", 'failed to open log file "')


def pods_of(kubectl: Kubectl, item: Json) -> list[Json]:
    selector, namespace = readiness.pod_selector(item), dig(item, "metadata", "namespace")
    return kubectl.try_get("pods", f"--namespace={namespace}", *selector) if selector and namespace else []


def about(kubectl: Kubectl, items: Iterable[Json]) -> list[str]:
    """Lines that say why these workloads are not ready."""
    lines = []
    for item in [each for each in items if dig(each, "metadata", "namespace")][:_WORKLOADS]:
        pods = readiness.unready(pods_of(kubectl, item))[:_PODS]
        events = kubectl.try_get(
            "events", f"--namespace={item['metadata']['namespace']}", "--field-selector=type=Warning"
        )
        lines += [*readiness.pod_problems(pods), *readiness.warnings(item, pods, events)[-_EVENTS:]]
        for pod in pods:
            for container in readiness.started_and_unready(pod):
                if said := _recent_log(kubectl, pod, container):
                    lines.append(f"Last log lines of {label(pod)}, container {container}:\n{said}")
    return lines


def log(kubectl: Kubectl, *arguments: str, timeout: float = 120) -> str:
    """The output of `kubectl logs`.

    Empty for a container that is gone, of which the kubelet prints its own complaint as if it were the log.
    """
    said = kubectl.run("logs", *arguments, check=False, timeout=timeout).stdout.strip()
    return "" if said.startswith(_GONE) else said


def _recent_log(kubectl: Kubectl, pod: Json, container: str) -> str:
    place = (pod["metadata"]["name"], f"--namespace={pod['metadata']['namespace']}", f"--container={container}")
    for which in ("--previous=false", "--previous"):
        if said := log(kubectl, *place, which, f"--tail={_LOG_LINES}", timeout=15):
            return "\n".join(line[:500] for line in said.splitlines())
    return ""
