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
    """etcd takes 0 for its default, and a negative number for no quota."""
    return float("inf") if number < 0 else number or _DEFAULT_QUOTA


def quota_of(flags: Flags) -> float:
    written = flags.get(QUOTA_FLAG, ["0"])[-1]
    return quota(int(written) if written.lstrip("-").isdigit() else 0)


def is_full(members: Iterable[Json]) -> bool:
    return any(FULL in member.get("alarms", []) for member in members)


def has_room(size: int, quota: float) -> bool:
    return size <= _ROOMY_SHARE * quota


def is_nearly_full(size: int, quota: float) -> bool:
    return size >= _WARNING_SHARE * quota


def usage(member: Json, quota: float) -> str:
    return (
        f"The etcd member {member['name']} takes {mebibytes(member['size'])} of its quota of {mebibytes(quota)}, "
        f"and {mebibytes(member['size_in_use'])} of that are in use."
    )


def advice(size: int) -> str:
    return f"Run {command('defragment')} to free what is unused, or {raising(size)}."


def raising(size: int) -> str:
    """The next power of two that leaves half of it free."""
    return f"set {QUOTA_FLAG}: {2 ** (2 * size - 1).bit_length()} in portside_etcd_args"


def mebibytes(size: float) -> str:
    return f"{size / 2**20:.0f} MiB"
