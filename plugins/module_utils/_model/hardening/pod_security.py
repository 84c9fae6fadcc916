"""The API server's warnings about pods that a level of Pod Security would reject."""

from __future__ import annotations

import json
import re
from collections.abc import Callable

from ..base.values import Json

LABEL = "pod-security.kubernetes.io/enforce"
_FINDING = re.compile(r"Warning: ([a-z0-9.-]+)(?: \(and ([0-9]+) other pods?\))?: (.+)")
_HEADING = "violate the new PodSecurity enforce level"
# What pods are mostly rejected for.
_TRAITS = (r'"privileged": true', r'"host(Network|PID|IPC)": true', r'"hostPath": ', r'"hostPort": ')


def findings(warnings: str, pods: Callable[[], list[Json]]) -> list[str]:
    """A line for each group of a namespace's pods that is rejected for the same reasons. Other warnings stay whole.

    The server names only the first pod of a group. We name the others if its count is that of the `pods` like it.
    """
    found = []
    for line in (each for each in warnings.splitlines() if _HEADING not in each):
        finding = _FINDING.fullmatch(line)
        if finding and finding[2] and len(names := _alike(finding[1], pods())) == int(finding[2]) + 1:
            found.append(f"{', '.join(names)}: {finding[3]}")
        else:
            found.append(line.removeprefix("Warning: "))
    return found


def _alike(name: str, pods: list[Json]) -> list[str]:
    traits = {pod["metadata"]["name"]: _traits(json.dumps(pod["spec"])) for pod in pods}
    return sorted(each for each in traits if traits[each] == traits.get(name))


def _traits(spec: str) -> object:
    return [bool(re.search(each, spec)) for each in _TRAITS], set(re.findall(r'"add": \[.*?\]', spec))
