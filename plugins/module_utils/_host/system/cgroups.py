"""A repair that lets pods survive a restart of containerd under cgroup v1."""

from __future__ import annotations

import posixpath
from contextlib import suppress
from pathlib import Path

_DEVICES = "/sys/fs/cgroup/devices"


def regroup_containers() -> None:
    """Move each container's processes back into its own devices cgroup.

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
