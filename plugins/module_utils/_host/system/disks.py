"""The disks that a node keeps its state on: whether they are there, and have room."""

from __future__ import annotations

import shutil
from contextlib import suppress
from pathlib import Path

from ..._model.base.errors import RESTORE, PortsideError
from ..control_plane import etcd
from ..kubeadm import kubeadm
from . import files, state, systemd

# Enough for the record of a change.
_LEAST_BYTES = 2**20
# Either shows that kubeadm has built a cluster in this etcd.
_SIGNS_OF_A_CLUSTER = ("configmaps/kube-system/kubeadm-config", "clusterrolebindings/kubeadm:")


def full() -> list[str]:
    """A problem if the disk of our records is full."""
    usage = shutil.disk_usage(state.FOLDER) if state.FOLDER.exists() else None
    if usage and usage.total - usage.used < _LEAST_BYTES:  # with the share that is kept for root
        return [f"the disk of {state.FOLDER} is full, so no change could be recorded or undone. Free space there."]
    return []


def unmounted() -> list[str]:
    """A problem if fstab or a mount unit has a disk for etcd, and it is not mounted."""
    if not etcd.is_local():
        return []
    folder = Path(etcd.flag("data-dir") or etcd.DEFAULT_FOLDER).resolve()
    rows = [line.partition("#")[0].split() for line in (files.read("/etc/fstab") or "").splitlines()]
    points = {Path(row[1]) for row in rows if row[1:]} & {folder, *folder.parents}
    for path in (folder, *folder.parents):
        if (systemd.UNITS / f"{'-'.join(path.parts[1:])}.mount").exists():
            points.add(path)
    return [
        f"etcd's disk is not mounted at {point}, so {folder} does not have the cluster's data. Mount it, and reboot."
        for point in sorted(points)
        if str(point) not in files.mount_points()
    ]


def lost_data() -> list[str]:
    """A problem if etcd has started on an empty folder. Its API server then refuses even the administrator."""
    prefix = (kubeadm.manifest_value("kube-apiserver", r"--etcd-prefix=(\S+)") or "/registry").strip("/")
    with suppress(PortsideError):  # an etcd that is down shows in other ways
        if etcd.is_local() and not any(etcd.values_below(f"/{prefix}/{key}") for key in _SIGNS_OF_A_CLUSTER):
            return [
                f"etcd has started without the cluster's data, as {etcd.flag('data-dir')} was empty. If that is a disk "
                f"of its own, it is not mounted: mount it, and reboot. If the data is lost, run {RESTORE}."
            ]
    return []
