"""When etcd can spare a member. Each has `name`, `id`, `address`, `is_learner` and `is_healthy`."""

from __future__ import annotations

from collections.abc import Collection

from ..base.errors import RESET, RESTORE, PortsideError
from ..base.values import Json


def label(member: Json) -> str:
    """A member's name, or its address until it has started and got one."""
    return str(member["name"] or member["address"])


def unhealthy(members: list[Json]) -> list[str]:
    """The labels of the members that are not healthy."""
    return [label(each) for each in members if not each["is_healthy"]]


def has_quorum(members: list[Json]) -> bool:
    """Whether these members have a quorum: more than half of the voters are healthy."""
    voting = [each for each in members if not each["is_learner"]]
    return 2 * sum(each["is_healthy"] for each in voting) > len(voting)


def check_removal(members: list[Json], leaving: Collection[str]) -> None:
    """Refuse to remove these members if etcd has no quorum, or would lose it."""
    staying = [each for each in members if label(each) not in leaving]
    if len(staying) == len(members):
        return
    names = ", ".join(label(each) for each in members if each not in staying)
    if all(each["is_learner"] for each in staying):
        raise PortsideError(f"without {names}, etcd would have no member, and no quorum. {RESET} removes a cluster.")
    if not has_quorum(members):
        raise PortsideError(
            f"etcd has lost its quorum, so it can remove no member: {', '.join(unhealthy(members))} cannot serve. "
            f"Bring a control plane back, or run {RESTORE}."
        )
    if not has_quorum(staying):
        down = ", ".join(unhealthy(staying))
        raise PortsideError(
            f"without {names}, etcd would lose its quorum, as {down} is down. Repair or remove that first."
        )
