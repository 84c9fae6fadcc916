"""Whether a systemd unit starts at boot."""

from __future__ import annotations

from functools import partial

from ..._host.system import systemd
from ..plan import Plan


def enable(result: Plan, unit: str, starts_next: bool = False) -> None:
    if not systemd.is_enabled(unit):
        result.change(f"enable {unit}", partial(systemd.enable, unit, starts_next))


def stop_and_disable(result: Plan, unit: str) -> None:
    result.change(f"stop and disable {unit}", partial(systemd.stop_and_disable, unit))
