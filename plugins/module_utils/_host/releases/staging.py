"""Checked downloads that wait for their turn, so that an upgrade needs no network once it has begun."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from pathlib import Path

from ..._model.base.errors import PortsideError
from ..._model.proxy.proxy import ProxySettings
from ..._model.releases.versions import Download
from ..system import files, state
from . import programs

FOLDER = state.FOLDER / "staged"


def find(download: Download, pinned: Mapping[str, str]) -> Path | None:
    """A file's name ends in its digest."""
    return next(FOLDER.glob(f"{download.component}_{download.version}_{pinned.get(download.component, '*')}"), None)


def fetch(download: Download, pinned: Mapping[str, str], settings: ProxySettings) -> None:
    digest = programs.expected_digest(download, pinned, settings)
    path = FOLDER / f"{download.component}_{download.version}_{digest}"
    with programs.fetch(download, digest, pinned, settings) as fetched, files.replacing(path, 0o700) as file:
        shutil.copyfileobj(fetched, file, 2**20)


def install(download: Download, pinned: Mapping[str, str]) -> None:
    path = find(download, pinned)
    if path is None:
        raise PortsideError(f"{download.component} {download.version} is not fetched. The stage fetch comes first.")
    programs.claim([download])
    with path.open("rb") as file:
        programs.remember(download, path.name.rpartition("_")[2], programs.unpack(download, file))
