"""The files of an artifacts folder, and whether we wrote them."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from ...module_utils._host.system import files
from ...module_utils._model.base import documents, formats
from ...module_utils._model.base.errors import PortsideError
from ...module_utils._model.base.values import Json
from ..inventory.settings import SETTINGS
from . import gitignore

DEFAULT = SETTINGS["artifacts_dir"].default
KUBECONFIG, DESCRIPTION, PROXY = "admin.conf", "cluster.json", "proxy.env"
NAMES = (KUBECONFIG, DESCRIPTION, PROXY)
PATTERNS = [gitignore.pattern(name) for name in NAMES]
BACKUPS, BUNDLES = "backups", "bundles"
# Beside encrypted backups, one for each cluster.
BACKUP_RECORDS = ".portside-backups-*.json"


def read_json(path: Path) -> object:
    """The parsed file, or None if it is missing or damaged."""
    with suppress(ValueError, IsADirectoryError, NotADirectoryError):
        return json.loads(files.read(path) or "")
    return None


def description(folder: Path) -> Json:
    """cluster.json without its format number, or nothing if it is not ours."""
    found = read_json(folder / DESCRIPTION)
    if isinstance(found, dict) and {"format", "control_plane_endpoint"} <= found.keys():
        found = formats.read(DESCRIPTION, found, folder / DESCRIPTION)
        return found if isinstance(found.get("nodes"), dict) else {}
    return {}


def kubeconfig_cluster(text: str) -> Json:
    """The server and the CA of a kubeconfig that has one cluster, as kubeadm's has."""
    with suppress(PortsideError, LookupError, TypeError, ValueError):
        (entry,) = documents.read(text)[0]["clusters"]
        return dict(entry["cluster"])
    return {}


def kubeconfig(folder: Path) -> str:
    """The text of admin.conf, or ""."""
    path = folder / KUBECONFIG
    return (files.read(path) or "") if path.is_file() else ""


def foreign_files(folder: Path) -> list[Path]:
    """The files that have our names, with no sign that we wrote them."""
    present = [folder / name for name in NAMES if os.path.lexists(folder / name)]
    if not present or description(folder):
        return [path for path in present if path.is_dir()]
    # The .gitignore is written first, so it vouches for what an interrupted run has left.
    if set(PATTERNS) <= set(gitignore.lines(folder)):
        return [path for path in present if path.is_dir() or (path.name == DESCRIPTION and read_json(path))]
    # Into the default folder, one may have copied the kubeconfig of a cluster that the modules built.
    is_copy = folder.name == DEFAULT and present == [folder / KUBECONFIG] and kubeconfig_cluster(kubeconfig(folder))
    return [] if is_copy else present


def archives(folder: Path) -> list[Path]:
    """Backups and support bundles, which outlast the cluster."""
    found = [*folder.glob("*.tar.gz*"), *folder.glob(f"{BACKUPS}/*"), *folder.glob(f"{BUNDLES}/*")]
    return sorted(path for path in found if path.name != gitignore.NAME and not path.match(BACKUP_RECORDS))
