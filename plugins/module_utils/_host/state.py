"""What a node remembers between runs: JSON records, each with a format version."""

from __future__ import annotations

import json
from pathlib import Path

from .._model.errors import PortsideError
from .._model.values import Json, pretty
from . import files

FOLDER = Path("/var/lib/portside")
BACKUPS = FOLDER / "backups"
FORMAT = 1

PROXY = "proxy"
PROGRAMS = "programs"
INIT = "init"
JOIN = "join"
APISERVER_CHANGE = "apiserver-change"


def load(name: str) -> Json | None:
    path = FOLDER / f"{name}.json"
    text = files.read(path)
    if text is None:
        return None
    try:
        record = dict(json.loads(text))
        found = record.pop("format")
    except (ValueError, TypeError, KeyError):
        raise PortsideError(f"{path} is damaged. Restore it, or remove it and run again with every setting.") from None
    if found != FORMAT:
        raise PortsideError(f"{path} has format {found}, from a later release of portside.k8s. Use that release.")
    return record


def save(name: str, record: Json) -> None:
    FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)
    files.write(FOLDER / f"{name}.json", pretty({"format": FORMAT, **record}), 0o600)


def forget(name: str) -> None:
    files.remove(FOLDER / f"{name}.json")


def backup_of(path: str) -> Path:
    return BACKUPS / path.lstrip("/")
