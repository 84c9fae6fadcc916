"""Downloads that wait for their install. They outlast a run that fails, and so does the part of one that broke off."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..._model.base import urls
from ..._model.base.errors import PortsideError
from ..._model.base.outcomes import Failure
from ..._model.proxy.proxy import ProxySettings
from ..._model.releases import versions
from ..._model.releases.versions import Download
from ..proxy import web
from ..system import files, state

FOLDER = state.FOLDER / "staged"


def expected_digest(download: Download, pinned: Mapping[str, str], settings: ProxySettings) -> str:
    """The download's SHA-256: the pinned one, or else the one that upstream publishes."""
    if download.component in pinned:
        return pinned[download.component]
    with naming_the_version(download):
        listing = web.fetch(download.checksum_url, settings, limit=2**20)
    return versions.published_digest(listing.decode(errors="replace"), download)


def find(download: Download, pinned: Mapping[str, str]) -> Path | None:
    """The checked file of this download, if there is one."""
    found = FOLDER.glob(f"{download.component}_{download.version}_{pinned.get(download.component, '*')}")
    return max(found, key=os.path.getmtime, default=None)


def digest_of(path: Path) -> str:
    return path.name.rpartition("_")[2]


def stage(
    download: Download, digest: str, pinned: Mapping[str, str], settings: ProxySettings, folder: Path | None = None
) -> None:
    """Download what is missing of it, and check it. `files.sync` makes it outlast a power cut."""
    path, unfinished = _paths(download, digest, folder)
    if path.exists():  # a power cut may have truncated it
        path.rename(unfinished)
    with files.naming(unfinished), unfinished.open("a+b") as file, naming_the_version(download):
        is_resumed, found = bool(file.tell()), _digest(file)
        if found != digest:
            web.download(download.url, settings, file)
            found = _digest(file)
        if found != digest and is_resumed:  # what an earlier run left may be to blame
            file.truncate(0)
            web.download(download.url, settings, file)
            found = _digest(file)
    if found != digest:
        unfinished.unlink()
        published = urls.public(settings.mirrored(download.checksum_url))
        source = f"checksums.{download.component}" if download.component in pinned else published
        raise PortsideError(
            f"checksum mismatch for {urls.public(settings.mirrored(download.url))}: it has {found}, "
            f"but {source} says {digest}. No download was installed."
        )
    unfinished.chmod(0o700)
    unfinished.rename(path)


def take(download: Download, received: Path, folder: Path | None = None) -> None:
    """Stage a file that the controller has sent under its digest, and check it."""
    path, unfinished = _paths(download, received.name, folder)
    with files.naming(unfinished), received.open("rb") as source, unfinished.open("w+b") as file:
        shutil.copyfileobj(source, file, 2**20)
        found = _digest(file)
    if found != received.name:
        unfinished.unlink()
        raise PortsideError(f"{download.component} {download.version} was damaged on its way to this host. Run again.")
    unfinished.chmod(0o700)
    unfinished.rename(path)


def clear() -> None:
    """Delete the staged files, unless an upgrade still needs them."""
    if not state.has(state.UPGRADE):
        files.remove(FOLDER)


def _paths(download: Download, digest: str, folder: Path | None) -> tuple[Path, Path]:
    """Where the download is once it is checked, and until then."""
    if folder is None:
        state.make_folder()
        FOLDER.mkdir(exist_ok=True)
    path = (folder or FOLDER) / f"{download.component}_{download.version}_{digest}"
    return path, path.with_name(f".{path.name}")


def _digest(file: IO[bytes]) -> str:
    file.seek(0)
    return files.sha256(file).hex()


@contextmanager
def naming_the_version(download: Download) -> Iterator[None]:
    """Turn a 404 into an error that names the version's setting."""
    try:
        yield
    except Failure as error:
        if error.outcome != "404":
            raise
        kubernetes = download.component in versions.KUBERNETES_PROGRAMS
        setting = "kubernetes_version" if kubernetes else f"versions.{download.component}"
        raise PortsideError(f"{setting}: {download.component} {download.version} is not published. {error}") from None
