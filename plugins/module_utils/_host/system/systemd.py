"""systemd units."""

from __future__ import annotations

from pathlib import Path

from ..._model.base.errors import PortsideError
from . import cgroups, commands, processes

UNITS = Path("/etc/systemd/system")


def show(unit: str, name: str) -> str:
    return commands.run("systemctl", "show", f"--property={name}", "--value", unit).stdout.strip()


def is_active(unit: str) -> bool:
    return show(unit, "ActiveState") == "active"


def is_enabled(unit: str) -> bool:
    return commands.run("systemctl", "is-enabled", unit, check=False).stdout.strip() == "enabled"


def environment(unit: str) -> dict[str, str] | None:
    """The environment of the unit's main process, or None when it has none."""
    pid = int(show(unit, "MainPID") or 0)
    return processes.environment(pid) if pid else None


def reload() -> None:
    commands.run("systemctl", "daemon-reload")


def enable(unit: str, starts_next: bool = False) -> None:
    """A reload takes a third of a second, and a start brings its own."""
    commands.run("systemctl", "enable", unit, *(["--no-reload"] if starts_next else []))


def stop_and_disable(unit: str) -> None:
    commands.run("systemctl", "disable", "--now", unit)


def restart(unit: str) -> None:
    """Restart with the unit's files as they are now, also where an interrupted run wrote them."""
    reload()
    if unit == "containerd.service":
        cgroups.regroup_containers()  # after the reload, which can move processes too
    commands.run("systemctl", "reset-failed", unit, check=False)
    if not commands.run("systemctl", "restart", unit, check=False, timeout=120).ok:
        raise PortsideError(f"{unit} does not start. Its last words:\n{journal(unit)}")


def stop(unit: str) -> None:
    if show(unit, "ActiveState") != "inactive":
        commands.run("systemctl", "stop", unit, timeout=120)


def journal(unit: str, lines: int = 10) -> str:
    return commands.run("journalctl", f"--unit={unit}", f"--lines={lines}", "--output=cat", check=False).stdout.strip()
