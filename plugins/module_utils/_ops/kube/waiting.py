"""Wait until objects are ready, and say why when they are not."""

from __future__ import annotations

import time

from ..._host.kube.kubectl import Kubectl, parse
from ..._host.system import commands, timeouts
from ..._model.base import masking
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig
from ..._model.kube import objects, readiness
from . import evidence

_SECONDS_BETWEEN_POD_CHECKS = 4
# On a new node, a pod network may crash until kube-proxy's image has come through a slow proxy.
_FAILING_SECONDS = 120


def until_ready(kubectl: Kubectl, items: list[Json], timeout: int, is_add_on: bool = False) -> None:
    """Wait until the objects are ready, or fail with their pods' events and logs.

    With `is_add_on`, a pod that keeps failing ends the wait. A user's pod may crash until its database is up.
    """
    remaining = [item for item in items if readiness.is_awaited(item)]
    started = time.monotonic()
    next_pod_check = started + _SECONDS_BETWEEN_POD_CHECKS
    first_seen: dict[str, float] = {}

    def check_pods(item: Json) -> None:
        pods = evidence.pods_of(kubectl, item)
        if problem := readiness.missing_image(item, pods):
            raise PortsideError(problem)
        for problem in filter(None, map(readiness.failure, pods if is_add_on else [])):
            if time.monotonic() - first_seen.setdefault(problem, time.monotonic()) > timeouts.scaled(_FAILING_SECONDS):
                raise PortsideError(f"{objects.label(item)} does not get ready: {problem}")

    def obstacle() -> str | None:
        nonlocal remaining, next_pod_check
        answer = kubectl.lookup(remaining, check=False)
        if not answer.ok:
            return answer.tail(1)
        live = objects.pair(remaining, parse(answer))
        # A finished Job may be cleaned up before we see it.
        pairs = [(item, twin) for item, twin in zip(remaining, live) if twin or item["kind"] != "Job"]
        remaining = [twin or item for item, twin in pairs]  # the next line raises for one that has failed
        # Only after a while is it worth asking whether a node that is down holds the add-on up.
        is_slow = is_add_on and time.monotonic() - started > _SECONDS_BETWEEN_POD_CHECKS
        silent = sum(map(readiness.is_silent, kubectl.try_get("nodes"))) if is_slow else 0
        reasons = [
            (twin or item, readiness.pending(twin, silent) if twin else "it does not exist") for item, twin in pairs
        ]
        remaining = [item for item, reason in reasons if reason]
        if time.monotonic() > next_pod_check:
            next_pod_check = time.monotonic() + _SECONDS_BETWEEN_POD_CHECKS
            for item in remaining:
                check_pods(item)
        return "; ".join(f"{objects.label(item)}: {reason}" for item, reason in reasons if reason)

    try:
        commands.wait_or_fail(obstacle, timeout, "Not ready", interval=0.4)
    except PortsideError as error:
        message = "\n".join([str(error), *evidence.about(kubectl, remaining)])
        raise PortsideError(masking.text(message, masking.secrets_in(list(items)))) from None


def replace_stuck_pods(kubectl: Kubectl, items: list[Json]) -> None:
    """After a rollback, delete the StatefulSets' pods that are of the failed version and not ready.

    Their controller waits for such a pod for ever, and never replaces it.
    """
    sets = [item for item in items if objects.group_kind(item) == ("apps", "StatefulSet")]

    def unseen() -> str | None:
        live = parse(kubectl.lookup(sets))
        is_seen = all(dig(each, "status", "observedGeneration") == each["metadata"]["generation"] for each in live)
        return None if is_seen else "its controller has not seen it yet"

    commands.wait(unseen, _SECONDS_BETWEEN_POD_CHECKS)
    for item in parse(kubectl.lookup(sets)):
        wanted = dig(item, "status", "updateRevision")
        stuck = [
            pod
            for pod in readiness.unready(evidence.pods_of(kubectl, item))
            if dig(pod, "metadata", "labels", "controller-revision-hash") not in (wanted, None)
            and pod["metadata"]["name"].rpartition("-")[0] == item["metadata"]["name"]
        ]
        kubectl.on(map(objects.reference, stuck), "delete", "--ignore-not-found", "--wait=false")
