"""Wait until objects are ready, and say why when they are not."""

from __future__ import annotations

import time

from .._host import commands
from .._host.kubectl import Kubectl, parse
from .._model import objects, readiness
from .._model.errors import PortsideError
from .._model.values import Json, dig

_SECONDS_BETWEEN_POD_CHECKS = 4


def until_ready(kubectl: Kubectl, items: list[Json], timeout: int) -> None:
    remaining = [item for item in items if readiness.is_awaited(item)]
    next_pod_check = time.monotonic() + _SECONDS_BETWEEN_POD_CHECKS

    def obstacle() -> str | None:
        nonlocal remaining, next_pod_check
        answer = kubectl.lookup(remaining, check=False)
        if not answer.ok:
            return answer.tail(1)
        live = objects.pair(remaining, parse(answer))
        # A finished Job may be cleaned up before we see it.
        reasons = [
            (twin or item, readiness.pending(twin) if twin else None if item["kind"] == "Job" else "it does not exist")
            for item, twin in zip(remaining, live)
        ]
        remaining = [item for item, reason in reasons if reason]
        if time.monotonic() > next_pod_check:
            next_pod_check = time.monotonic() + _SECONDS_BETWEEN_POD_CHECKS
            for item in remaining:
                if problem := readiness.missing_image(item, _pods(kubectl, item)):
                    raise PortsideError(problem)
        return "; ".join(f"{objects.label(item)}: {reason}" for item, reason in reasons if reason)

    if remaining and (reason := commands.wait(obstacle, timeout, interval=1)):
        troubles = [line for item in remaining for line in readiness.troubles(_pods(kubectl, item))]
        raise PortsideError("\n".join([f"Not ready after {timeout} s: {reason}", *troubles[:10]]))


def _pods(kubectl: Kubectl, item: Json) -> list[Json]:
    selector, namespace = readiness.pod_selector(item), dig(item, "metadata", "namespace")
    if not selector or not namespace:
        return []
    answer = kubectl.run("get", "pods", f"--namespace={namespace}", *selector, "--output=json", check=False)
    return parse(answer) if answer.ok else []
