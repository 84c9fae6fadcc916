"""The kubelet's reservations and eviction limits: their names, and units that cannot have been meant."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..base import amounts
from ..base.errors import not_one_of
from ..base.values import Json, dig

_RESOURCES = ("cpu", "memory", "ephemeral-storage", "pid")
_DISKS = ("nodefs", "imagefs", "containerfs")
_SIGNALS = (
    *("memory.available", "allocatableMemory.available", "pid.available"),
    *(f"{disk}.{what}" for disk in _DISKS for what in ("available", "inodesFree")),
)
_KEYS = {
    **dict.fromkeys(("systemReserved", "kubeReserved"), _RESOURCES),
    **dict.fromkeys(("evictionHard", "evictionSoft", "evictionMinimumReclaim"), _SIGNALS),
}
MERGE = "mergeDefaultEvictionSettings"
# The kubelet's own hard limits, without those on inodes and on a second disk.
_USUAL_LIMITS = {"memory.available": "100Mi", "nodefs.available": "10%"}
# Nobody reserves this many cores, or fewer bytes than this.
_MOST_CORES, _LEAST_BYTES = 100, 100_000


def problems(kubelet: Json) -> Iterator[str]:
    """A sentence for each name that the kubelet does not know, and each amount in the wrong unit."""
    for field, known in _KEYS.items():
        for key, written in dig(kubelet, field, default={}).items():
            if key not in known:
                yield f"{field}: {not_one_of(key, known)}"
            elif written is not None and (problem := _unit_problem(key, str(written))):
                yield f"{field}.{key}: {problem}"
    if problem := _unit_problem("memory", str(kubelet.get("containerLogMaxSize"))):
        yield f"containerLogMaxSize: {problem}"
    if kubelet.get("memoryManagerPolicy") == "Static" and kubelet.get("reservedMemory"):
        yield from _of_reserved_memory(kubelet)


def _of_reserved_memory(kubelet: Json) -> Iterator[str]:
    """The memory manager starts only if its reservations add up to the node's."""
    has_usual_limit = not kubelet.get("evictionHard") or kubelet.get(MERGE)
    limit = dig(kubelet, "evictionHard", "memory.available", default="100Mi" if has_usual_limit else 0)
    parts = [limit, *(dig(kubelet, field, "memory", default=0) for field in ("systemReserved", "kubeReserved"))]
    by_node = [dig(each, "limits", "memory", default=0) for each in kubelet["reservedMemory"]]
    if all(amounts.quantity(str(each)) is not None for each in (*parts, *by_node)):
        needed, given = (sum(amounts.quantity(str(each)) or 0 for each in listed) for listed in (parts, by_node))
        if needed != given:
            total = f"{needed // 2**20}Mi" if needed % 2**20 == 0 else needed
            yield f"reservedMemory must add up to systemReserved, kubeReserved and evictionHard. Write {total} in all."


def _unit_problem(key: str, written: str) -> str | None:
    number = re.sub(r"[^0-9.]", "", written)
    if written.endswith("%"):
        if key in _RESOURCES:
            return f'"{written}" is a share, and this takes only an amount. Write it like {_example(key)}.'
        return f'"{written}" is more than all. Write it like 10%.' if (amounts.quantity(number) or 0) > 100 else None
    amount = amounts.quantity(written) or 0
    if key == "cpu":
        return f'"{written}" counts whole cores. Write {number}m.' if amount >= _MOST_CORES else None
    if key.startswith("pid") or key.endswith("inodesFree") or not 0 < amount < _LEAST_BYTES:
        return None
    if number != written:
        return amounts.in_thousandths(written)
    share = f"{float(amount * 100):g}%" if amount < 1 else f"{number}%"
    meant = [*([share] if key in _SIGNALS and amount <= 100 else []), f"{number}{'Gi' if amount < 64 else 'Mi'}"]
    return f'"{written}" counts bytes. Write {" or ".join(meant)}.'


def _example(resource: str) -> str:
    return {"cpu": "500m", "pid": "1000"}.get(resource, "1Gi")


def warnings(kubelet: Json, can_merge: bool) -> Iterator[str]:
    """A sentence for hard limits that turn off the usual ones, hide a soft one, or count what is used."""
    given = kubelet.get("evictionHard") or {}
    for signal, hard in ((signal, str(hard)) for signal, hard in given.items()):
        soft = str(dig(kubelet, "evictionSoft", signal, default=""))
        first, second = (amounts.quantity(each.removesuffix("%")) or 0 for each in (soft, hard))
        if hard.endswith("%") and 50 < second < 100:
            free = f"{float(100 - second):g}%"
            yield f"evictionHard.{signal} counts what is free, so {hard} evicts pods early. Write {free}."
        elif soft.endswith("%") == hard.endswith("%") and 0 < first <= second and hard != "100%":
            yield f"evictionSoft.{signal} is {soft}, and the hard limit {hard} comes first. Raise the soft one."
    lost = {signal: limit for signal, limit in _USUAL_LIMITS.items() if signal not in given}
    if given and lost and kubelet.get(MERGE) is None:
        limits = " and ".join(f"{signal}: {limit}" for signal, limit in lost.items())
        merge = f"Set {MERGE}: true" if can_merge else f"{MERGE} comes with Kubernetes 1.33. Choose that"
        yield (
            f"evictionHard replaces all of the kubelet's own limits, so no pod is evicted for {' or '.join(lost)}. "
            f"{merge}, or add {limits}."
        )


def replaces_limit(kubelet: Json, disk: str) -> bool:
    """Whether the user has chosen another limit for "nodefs" or "imagefs" than the kubelet's own."""
    given = kubelet.get("evictionHard") or {}
    return f"{disk}.available" in given or ("nodefs.available" in given and not kubelet.get(MERGE))
