"""How full etcd is. Each member has `name`, `size` and `size_in_use` in bytes, and `alarms`."""

from __future__ import annotations

from collections.abc import Iterable

from ..base.errors import command
from ..base.values import Json
from .flags import Flags

QUOTA_FLAG, FULL = "quota-backend-bytes", "NOSPACE"
_DEFAULT_QUOTA = 2 * 2**30
_WARNING_SHARE = 0.8
# Any fuller, and the alarm would soon be back.
_ROOMY_SHARE = 0.9


def quota(number: int) -> float:
    """The quota in bytes for that value of the flag. etcd takes 0 for its default, and a negative number for none."""
    return float("inf") if number < 0 else number or _DEFAULT_QUOTA


def quota_of(flags: Flags) -> float:
    """The quota in bytes that etcd has with these flags."""
    written = flags.get(QUOTA_FLAG, ["0"])[-1]
    return quota(int(written) if written.lstrip("-").isdigit() else 0)


def is_full(members: Iterable[Json]) -> bool:
    """Whether a member has raised the alarm that stops all writes."""
    return any(FULL in member.get("alarms", []) for member in members)


def has_room(size: int, quota: float) -> bool:
    """Whether a database of that size leaves enough of the quota free to go on."""
    return size <= _ROOMY_SHARE * quota


def is_nearly_full(size: int, quota: float) -> bool:
    return size >= _WARNING_SHARE * quota


def usage(member: Json, quota: float) -> str:
    """A sentence on how much of its quota a member takes."""
    return (
        f"The etcd member {member['name']} takes {mebibytes(member['size'])} of its quota of {mebibytes(quota)}, "
        f"and {mebibytes(member['size_in_use'])} of that are in use."
    )


def advice(size: int) -> str:
    """A sentence on how to make room in a database of that size."""
    return f"Run {command('defragment')} to free what is unused, or {quota_advice(size)}."


def quota_advice(size: int) -> str:
    """The advice to raise the quota, to the next power of two that leaves half of it free."""
    return f"set {QUOTA_FLAG}: {2 ** (2 * size - 1).bit_length()} in portside_etcd_args"


def mebibytes(size: float) -> str:
    return f"{size / 2**20:.0f} MiB"
