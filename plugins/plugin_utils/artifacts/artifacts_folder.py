"""Which folder takes an inventory's artifacts, where several inventories name the same."""

from __future__ import annotations

import itertools
import os
import re
from pathlib import Path

from ...module_utils._model.base.errors import PREFIX
from ..inventory.inventory import Inventory
from . import artifact_files, former_owner, owner
from .owner import Match, Owner


def choose(inventory: Inventory, ours: Owner, name: str) -> tuple[Path, str | None]:
    """The folder, and what to tell the user if it is not the one that the setting names. Nothing is written."""
    named = Path(inventory.cluster["artifacts_dir"])
    if named.exists() and not (named.is_dir() and os.access(named, os.R_OK | os.X_OK)):
        return named, None  # refused where it is to be written
    # Nothing says that we may write beside a folder that the user chose, so further ones lie inside it.
    is_default = named.name == artifact_files.DEFAULT
    parent, start = (named.parent, f"{named.name}-") if is_default else (named, "portside-")
    further = [path for path in sorted(parent.glob(f"{start}*")) if os.path.isfile(path / owner.NAME)]
    matches = {folder: _match(folder, inventory, ours) for folder in (named, *further)}
    best = max(matches, key=lambda folder: matches[folder] or Match.NOTHING)
    if not matches[best] and matches[named] is not None:
        first = start + re.sub(r"[^\w.-]+", "-", name)
        names = itertools.chain([first], (f"{first}-{number}" for number in itertools.count(2)))
        best = next(parent / each for each in names if _is_open(parent / each, inventory, ours))
    if best == named:
        return named, None
    cause = "" if matches[named] != Match.NOTHING else f", as {_in_the_way(named)}"
    return best, f"This inventory's artifacts are in {best}{cause}. {PREFIX}artifacts_dir chooses another folder."


def _is_open(folder: Path, inventory: Inventory, ours: Owner) -> bool:
    if not os.path.lexists(folder):
        return True
    return folder.is_dir() and os.access(folder, os.R_OK | os.X_OK) and _match(folder, inventory, ours) != Match.NOTHING


def _match(folder: Path, inventory: Inventory, ours: Owner) -> Match | None:
    """None for a folder that is nobody's."""
    if artifact_files.of_others(folder):
        return Match.NOTHING
    if recorded := owner.read(folder):
        return recorded.match(ours)
    if cluster := former_owner.read(folder):
        return former_owner.match(cluster, folder, inventory, ours.files)
    return None


def _in_the_way(folder: Path) -> str:
    if others := artifact_files.of_others(folder):
        return f"portside.k8s did not write {others[0]}"
    if recorded := owner.read(folder):
        return f"{folder} belongs to {recorded}"
    cluster = former_owner.read(folder)
    return f"{folder} belongs to the cluster at {cluster.endpoint if cluster else 'another address'}"
