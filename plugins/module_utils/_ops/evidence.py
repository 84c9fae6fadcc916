"""Why a workload is not ready, in the words of its pods, their events and their logs."""

from __future__ import annotations

from collections.abc import Iterable

from .._host.kubectl import Kubectl, parse
from .._model import readiness
from .._model.objects import label
from .._model.values import Json, dig

_WORKLOADS, _PODS, _EVENTS, _LOG_LINES = 5, 2, 5, 10


def pods_of(kubectl: Kubectl, item: Json) -> list[Json]:
    selector, namespace = readiness.pod_selector(item), dig(item, "metadata", "namespace")
    return _listed(kubectl, "pods", namespace, *selector) if selector and namespace else []


def about(kubectl: Kubectl, items: Iterable[Json]) -> list[str]:
    lines = []
    for item in [each for each in items if dig(each, "metadata", "namespace")][:_WORKLOADS]:
        pods = readiness.unready(pods_of(kubectl, item))[:_PODS]
        events = _listed(kubectl, "events", item["metadata"]["namespace"], "--field-selector=type=Warning")
        lines += [*readiness.troubles(pods), *readiness.warnings(item, pods, events)[-_EVENTS:]]
        for pod in pods:
            for container in readiness.started_and_unready(pod):
                if said := last_words(kubectl, pod, container):
                    lines.append(f"Last log lines of {label(pod)}, container {container}:\n{said}")
    return lines


def last_words(kubectl: Kubectl, pod: Json, container: str) -> str:
    place = (pod["metadata"]["name"], f"--namespace={pod['metadata']['namespace']}", f"--container={container}")
    for which in ("--previous=false", "--previous"):
        said = kubectl.run("logs", *place, which, f"--tail={_LOG_LINES}", check=False, timeout=15).stdout.strip()
        if said and not said.startswith("unable to retrieve container logs"):
            return "\n".join(line[:500] for line in said.splitlines())
    return ""


def _listed(kubectl: Kubectl, kind: str, namespace: str, *selector: str) -> list[Json]:
    answer = kubectl.run("get", kind, f"--namespace={namespace}", *selector, "--output=json", check=False)
    return parse(answer) if answer.ok else []
