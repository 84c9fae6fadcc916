"""Upstream's binaries: downloaded, checked, installed, and remembered."""

from __future__ import annotations

import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO

from .._model import urls, versions
from .._model.errors import PortsideError
from .._model.outcomes import Failure
from .._model.proxy import ProxySettings
from .._model.values import Json
from .._model.versions import Download
from . import files, state, web


def installed() -> dict[str, Json]:
    """For each component that we installed: its version, its checksum, and its files with their fingerprints."""
    return state.load(state.PROGRAMS) or {}


def installed_files() -> list[str]:
    return sorted(path for record in installed().values() for path in record["files"])


def is_current(download: Download, pinned: Mapping[str, str]) -> bool:
    """Sizes and times stand in for hashing 300 MB on every run."""
    record = installed().get(download.component, {})
    return (
        record.get("version") == download.version
        and pinned.get(download.component, record["sha256"]) == record["sha256"]
        and all(_fingerprint(path) == known for path, known in record["files"].items())
    )


def expected_digest(download: Download, pinned: Mapping[str, str], settings: ProxySettings) -> str:
    if download.component in pinned:
        return pinned[download.component]
    with _naming_the_version(download):
        listing = web.fetch(download.checksum_url, settings, limit=2**20)
    return versions.published_digest(listing.decode(errors="replace"), download)


def fetch(download: Download, digest: str, pinned: Mapping[str, str], settings: ProxySettings) -> IO[bytes]:
    """A checked download, in a file without a name: a killed run leaves nothing behind."""
    file = tempfile.TemporaryFile(dir="/var/lib")  # noqa: SIM115 (the caller closes it)
    with _naming_the_version(download):
        found = web.download(download.url, settings, file)
    if found != digest:
        published = urls.public(settings.mirrored(download.checksum_url))
        source = f"checksums.{download.component}" if download.component in pinned else published
        raise PortsideError(
            f"checksum mismatch for {urls.public(settings.mirrored(download.url))}: it has {found}, "
            f"but {source} says {digest}. "
            "No download was installed."
        )
    file.seek(0)
    return file


def claim(downloads: list[Download]) -> None:
    """Record ownership first, so that the run after an interrupted one does not take them for somebody else's."""
    record = installed()
    for download in downloads:
        record[download.component] = {"files": record.get(download.component, {}).get("files", {})}
    state.save(state.PROGRAMS, record)


def unpack(download: Download, file: IO[bytes]) -> list[str]:
    if not download.archive:
        return [_install(file, download.folder, download.component)]
    try:
        with tarfile.open(fileobj=file, mode="r:gz") as archive:
            return [
                _install(content, download.folder, os.path.basename(member.name))
                for member in archive
                if member.isfile() and member.mode & 0o100 and (content := archive.extractfile(member))
            ]
    except (tarfile.TarError, EOFError) as error:
        raise PortsideError(f"{download.url} is not a usable archive: {error}.") from None


def remember(download: Download, digest: str, paths: list[str]) -> None:
    record = installed()
    for path in set(record[download.component]["files"]) - set(paths):
        files.remove(path)
    fingerprints = {path: _fingerprint(path) for path in paths}
    record[download.component] = {"version": download.version, "sha256": digest, "files": fingerprints}
    state.save(state.PROGRAMS, record)


def _install(content: IO[bytes], folder: str, name: str) -> str:
    # A new program that a power cut truncates fails its fingerprint and comes again. One in use must not be lost.
    with files.replacing(f"{folder}/{name}", 0o755, durable=os.path.exists(f"{folder}/{name}")) as target:
        shutil.copyfileobj(content, target, 2**20)
    return f"{folder}/{name}"


def _fingerprint(path: str) -> list[int] | None:
    if not os.path.exists(path):
        return None
    found = os.stat(path)
    return [found.st_size, found.st_mtime_ns, found.st_mode]


@contextmanager
def _naming_the_version(download: Download) -> Iterator[None]:
    try:
        yield
    except Failure as error:
        if error.outcome != "404":
            raise
        kubernetes = download.component in versions.KUBERNETES_PROGRAMS
        setting = "kubernetes_version" if kubernetes else f"versions.{download.component}"
        raise PortsideError(f"{setting}: {download.component} {download.version} is not published. {error}") from None
