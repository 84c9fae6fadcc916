"""systemd units."""

from __future__ import annotations

import posixpath
from contextlib import suppress
from pathlib import Path

from ..._model.base.errors import PortsideError
from . import commands, processes

_DEVICES = "/sys/fs/cgroup/devices"
UNITS, _OF_PACKAGES = Path("/etc/systemd/system"), Path("/usr/lib/systemd/system")


def show(unit: str, name: str) -> str:
    """The value of one property of the unit."""
    return commands.run("systemctl", "show", f"--property={name}", "--value", unit).stdout.strip()


def drop_ins(unit: str) -> list[Path]:
    """The unit's drop-ins in the order in which they are read. One in /etc hides a package's of the same name."""
    by_name = {path.name: path for folder in (_OF_PACKAGES, UNITS) for path in folder.glob(f"{unit}.d/*.conf")}
    return [by_name[name] for name in sorted(by_name)]


def is_active(unit: str) -> bool:
    return show(unit, "ActiveState") == "active"


def is_enabled(unit: str) -> bool:
    return commands.run("systemctl", "is-enabled", unit, check=False).stdout.strip() == "enabled"


def enable(unit: str, reloads: bool) -> None:
    options = [] if reloads else ["--no-reload"]
    commands.run("systemctl", "enable", unit, *options)
    if not is_enabled(unit):  # somebody else's may lack an [Install] section
        commands.run("systemctl", "add-wants", "multi-user.target", unit, *options)


def environment(unit: str) -> dict[str, str] | None:
    """The environment of the unit's main process, or None when it has none."""
    pid = int(show(unit, "MainPID") or 0)
    return processes.environment(pid) if pid else None


def reload() -> None:
    commands.run("systemctl", "daemon-reload")


def restart(unit: str) -> None:
    """Restart with the unit's files as they are now, also where an interrupted run wrote them."""
    reload()
    if unit == "containerd.service":
        _regroup_containers()  # after the reload, which can move processes too
    commands.run("systemctl", "reset-failed", unit, check=False)
    if not commands.run("systemctl", "restart", unit, check=False, timeout=120).ok:
        raise PortsideError(f"{unit} does not start. Its last log lines:\n{journal(unit)}")


def stop(unit: str) -> None:
    if show(unit, "ActiveState") != "inactive":
        commands.run("systemctl", "stop", unit, timeout=120)


def journal(unit: str, lines: int = 10) -> str:
    """The last lines of the unit's log."""
    return commands.run("journalctl", f"--unit={unit}", f"--lines={lines}", "--output=cat", check=False).stdout.strip()


def _regroup_containers() -> None:
    """Move each container's processes back into its own devices cgroup, under cgroup v1.

    systemd moves some of them up into their pod's. runc lists a container's processes by that cgroup, so a
    starting containerd would find the container empty and drop it as leaked, etcd's included.
    """
    for listing in Path("/proc").glob("[0-9]*/cgroup"):
        with suppress(FileNotFoundError, ProcessLookupError):  # the process has ended
            groups = dict(line.split(":", 2)[1:] for line in listing.read_text().splitlines())
            own = groups.get("name=systemd", "")
            if posixpath.basename(own).startswith("cri-containerd-") and groups.get("devices", own) != own:
                folder = Path(_DEVICES + own)
                folder.mkdir(parents=True, exist_ok=True)
                (folder / "cgroup.procs").write_text(listing.parent.name)
