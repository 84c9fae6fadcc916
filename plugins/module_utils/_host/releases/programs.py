"""Upstream's binaries: installed from their staged downloads, and remembered."""

from __future__ import annotations

import filecmp
import os
import shutil
import tarfile
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO

from ..._addons import registry
from ..._model.base import units
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..._model.releases.versions import Download
from ..system import commands, files, state
from . import staging

# The pod networks install these themselves, and a reset removes them.
POD_NETWORK_PLUGINS = tuple(f"{units.CNI_BIN}/{name}" for name in registry.of_all("cni_plugins"))
# What upstream's archives hold, for a dry run, which fetches none.
_IN_ARCHIVE = {
    "containerd": "containerd containerd-shim containerd-shim-runc-v1 containerd-shim-runc-v2 containerd-stress ctr",
    "cni_plugins": """bandwidth bridge dhcp dummy firewall host-device host-local ipvlan loopback macvlan portmap ptp
        sbr static tap tuning vlan vrf""",
}
# Downloads are unpacked side by side, and share one record.
_RECORD_LOCK = threading.Lock()


def installed() -> dict[str, Json]:
    """For each component that we installed: its version, its checksum, and its files with their fingerprints."""
    return state.load(state.PROGRAMS) or {}


def installed_files() -> list[str]:
    return sorted(path for record in installed().values() for path in record["files"])


def kubelet_version() -> str:
    """The installed kubelet's version, such as v1.34.3. For one that we installed, reading our record is faster."""
    record, path = installed().get("kubelet", {}), commands.require("kubelet")
    if record.get("files", {}).get(path) == _fingerprint(path):
        return f"v{record['version']}"
    return commands.run("kubelet", "--version").stdout.split()[-1]


def foreign_files(download: Download) -> list[str]:
    """Somebody else's programs that this download is known to replace."""
    names = _IN_ARCHIVE.get(download.component, download.component).split()
    paths = {f"{download.folder}/{name}" for name in names} - set(installed_files())
    return sorted(filter(os.path.lexists, [*paths, *_unclaimed_network_plugins(download)]))


def is_current(download: Download, pinned: Mapping[str, str]) -> bool:
    """Whether this download is installed and unchanged. Sizes and times stand in for hashing 300 MB on every run."""
    record = installed().get(download.component, {})
    return (
        record.get("version") == download.version
        and pinned.get(download.component, record["sha256"]) == record["sha256"]
        and all(_fingerprint(path) == known for path, known in record["files"].items())
    )


def install(downloads: list[Download], pinned: Mapping[str, str]) -> None:
    """Install these staged downloads."""

    def one(download: Download) -> None:
        path = staging.find(download, pinned)
        if path is None:
            raise PortsideError(f"{download.component} {download.version} is not fetched. The stage fetch comes first.")
        with path.open("rb") as file:
            _remember(download, staging.digest_of(path), _unpack(download, file))

    _claim(downloads)
    commands.in_parallel(one, downloads, 4)


def _claim(downloads: list[Download]) -> None:
    """Record these components as ours before they are installed.

    The run after an interrupted one would otherwise take them for somebody else's.
    """
    record = installed()
    for download in downloads:
        for path in filter(os.path.lexists, _unclaimed_network_plugins(download)):
            state.back_up(path, keep_link=True)
        old = record.get(download.component, {"files": {}, "lists_all": True})
        record[download.component] = {"files": old["files"], "lists_all": _lists_all(old)}
    state.save(state.PROGRAMS, record)


def _unpack(download: Download, file: IO[bytes]) -> list[str]:
    """Install the download's programs. Whatever they replace of somebody else's goes into the backups first."""
    if not download.archive:
        return [_install(file, download, download.component)]
    return _for_each_program(download, file, lambda content, name: _install(content, download, name))


def extract(download: Download, archive: Path, folder: str) -> None:
    """Put an archive's programs into a folder, without installing them."""

    def write(content: IO[bytes], name: str) -> str:
        with files.replacing(Path(folder, name), 0o755, durable=False) as target:
            shutil.copyfileobj(content, target, 2**20)
        return name

    with archive.open("rb") as file:
        _for_each_program(download, file, write)


def _for_each_program(download: Download, file: IO[bytes], take: Callable[[IO[bytes], str], str]) -> list[str]:
    """What `take` returns for the content and the name of each program in the archive."""
    try:
        with tarfile.open(fileobj=file, mode="r:gz") as archive:
            return [
                take(content, os.path.basename(member.name))
                for member in archive
                if member.isfile() and member.mode & 0o100 and (content := archive.extractfile(member))
            ]
    except (tarfile.TarError, EOFError) as error:
        raise PortsideError(f"{download.url} is not a usable archive: {error}.") from None


def _remember(download: Download, digest: str, paths: list[str]) -> None:
    """Record a finished install, and remove the files that only the earlier version had."""
    fingerprints = {path: _fingerprint(path) for path in paths}
    _replace_entry(download.component, {"version": download.version, "sha256": digest, "files": fingerprints})


def uninstall() -> None:
    """Remove our programs, and put back what they replaced. The components stay on record until the reset ends."""
    for component in installed():
        _replace_entry(component, {"files": {}, "lists_all": True})


def _replace_entry(component: str, entry: Json) -> None:
    """Store a component's entry, and give up the files that it no longer has."""
    with _RECORD_LOCK:
        record = installed()
        dropped = set(record[component]["files"]) - set(entry["files"])
        for path in dropped:
            if state.has_backup(path):
                state.copy_back(path)
            else:
                files.remove(path)
        state.save(state.PROGRAMS, {**record, component: entry})
        # Only now, or the run after an interrupted one would remove the file that came back.
        for path in dropped:
            files.remove(state.backup_of(path))


def _install(content: IO[bytes], download: Download, name: str) -> str:
    path = f"{download.folder}/{name}"
    # A new program that a power cut truncates fails its fingerprint and comes again. One in use must not be lost.
    with files.replacing(path, 0o755, durable=os.path.exists(path)) as target:
        shutil.copyfileobj(content, target, 2**20)
        target.flush()
        _take_over(download.component, path, target.name)
    return path


def _take_over(component: str, path: str, new_file: str) -> None:
    """Back up what is at the path and record the path as ours, in that order and before our file is there."""
    with _RECORD_LOCK:
        if path in installed_files():
            return
        record = installed()
        is_ours = not _lists_all(record[component]) and os.path.isfile(path) and filecmp.cmp(path, new_file, False)
        if os.path.lexists(path) and not is_ours:
            state.back_up(path, keep_link=True)
        record[component]["files"][path] = None
        state.save(state.PROGRAMS, record)


def _lists_all(entry: Json) -> bool:
    """Whether the entry names every file of ours. Release 0.1.0 named them only once all were installed."""
    return bool("version" in entry or entry.get("lists_all"))


def _unclaimed_network_plugins(download: Download) -> tuple[str, ...]:
    """The pod networks' own plugins, before our first install, when they can only be somebody else's."""
    return POD_NETWORK_PLUGINS if download.component == "cni_plugins" and "cni_plugins" not in installed() else ()


def _fingerprint(path: str) -> list[int] | None:
    if not os.path.exists(path):
        return None
    found = os.stat(path)
    return [found.st_size, found.st_mtime_ns, found.st_mode]
