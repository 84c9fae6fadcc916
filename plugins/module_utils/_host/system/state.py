"""What a node remembers between runs: JSON records, each with a format version."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from ..._model.base import formats
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, pretty
from . import files

FOLDER = Path("/var/lib/portside")
BACKUPS = FOLDER / "backups"

PROXY = "proxy"
PROGRAMS = "programs"
INIT = "init"
JOIN = "join"
TRUST = "trust"
POD_PROXY = "pod-proxy"
SOURCE_PORTS = "source-ports"
CHECKPOINT = "checkpoint"
UPGRADE = "upgrade"
RESTORE = "restore"
RENEWAL = "renewal"
KUBELET_RENEWAL = "kubelet-renewal"
RESET = "reset"
ETCD_USER = "etcd-user"


def change_of(component: str) -> str:
    """The name of the record of this component's unfinished change."""
    return f"{component}-change"


def path_of(name: str) -> Path:
    return FOLDER / f"{name}.json"


def has(name: str) -> bool:
    return path_of(name).exists()


def unfinished_changes() -> list[Path]:
    return list(FOLDER.glob(path_of(change_of("*")).name))


def make_folder() -> None:
    FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)


def load(name: str) -> Json | None:
    """The record in the current format, or None if there is none."""
    path = path_of(name)
    text = files.read(path)
    if text is None:
        return None
    with suppress(ValueError, TypeError):
        stored = json.loads(text)
        if "format" in dict(stored):
            return formats.read(path.name, stored, path)
    raise PortsideError(f"{path} is damaged. Restore it, or remove it and run again with every setting.")


def save(name: str, record: Json) -> None:
    make_folder()
    files.write(path_of(name), pretty(formats.stamped(path_of(name).name, record)), 0o600)


def forget(name: str) -> None:
    files.remove(path_of(name))


def put(name: str, record: Json | None) -> None:
    """Save the record, or delete it if it is None."""
    if record is None:
        forget(name)
    else:
        save(name, record)


def backup_of(path: str | Path) -> Path:
    """Where the backup of this file is kept."""
    return BACKUPS / str(path).lstrip("/")


def has_backup(path: str | Path) -> bool:
    return os.path.lexists(backup_of(path))


def back_up(path: str | Path, keep_link: bool = False) -> None:
    """Copy a file into the backups. Of a symbolic link, that is the content, or with `keep_link` the link."""
    make_folder()
    files.copy(path if keep_link else os.path.realpath(path), backup_of(path))


def copy_back(path: str | Path) -> None:
    """Put the file's backup in its place. The backup stays."""
    files.copy(backup_of(path), Path(path))
