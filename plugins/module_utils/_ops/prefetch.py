"""Pull images ahead of the kubelet. One that fails is left to the kubelet, whose error says why."""

from __future__ import annotations

from collections.abc import Sequence
from threading import Thread

from .._host import cri
from .plan import Plan

_AT_ONCE = 3


def meanwhile(result: Plan, images: Sequence[str]) -> None:
    """Beside the plan's steps, and in the given order."""
    waiting = iter(images)

    def pull() -> None:
        for reference in waiting:
            cri.pull(reference)

    # As daemons, they do not hold up the report of a step that fails.
    threads = [Thread(target=pull, daemon=True) for _ in images[:_AT_ONCE]]
    result.steps = [*(each.start for each in threads), *result.steps, *(each.join for each in threads)]
