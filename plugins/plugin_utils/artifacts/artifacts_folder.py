"""Choose an inventory's artifacts folder, where several inventories name the same one."""

from __future__ import annotations

import itertools
import os
import re
from pathlib import Path

from ...module_utils._model.base.errors import PREFIX
from ..inventory.inventory import Inventory
from . import artifact_files, inferred_owner, owner
from .owner import Match, Owner


def choose(inventory: Inventory, ours: Owner, name: str) -> tuple[Path, str | None]:
    """The folder, and what to tell the user if it is not the one that the setting names. Nothing is written."""
    named = Path(inventory.cluster["artifacts_dir"])
    if named.exists() and _is_unusable(named):
        return named, None  # refused where it is to be written
    # Nothing says that we may write beside a folder that the user chose, so further ones lie inside it.
    is_default = named.name == artifact_files.DEFAULT
    parent, start = (named.parent, f"{named.name}-") if is_default else (named, "portside-")
    further = [path for path in sorted(parent.glob(f"{start}*")) if os.path.isfile(path / owner.NAME)]
    match, whose = _compare(named, inventory, ours)
    matches = {named: match, **{folder: _compare(folder, inventory, ours)[0] for folder in further}}
    best = max(matches, key=lambda folder: matches[folder] or Match.NOTHING)
    if not matches[best] and match is not None:
        first = start + re.sub(r"[^\w.-]+", "-", name)
        names = itertools.chain([first], (f"{first}-{number}" for number in itertools.count(2)))
        usable = itertools.filterfalse(_is_unusable, (parent / each for each in names))
        best = next(folder for folder in usable if _compare(folder, inventory, ours)[0] != Match.NOTHING)
    if best == named:
        return named, None
    cause = f", as {whose}" if match == Match.NOTHING else ""
    return best, f"This inventory's artifacts are in {best}{cause}. {PREFIX}artifacts_dir chooses another folder."


def _is_unusable(folder: Path) -> bool:
    """Whether something is there that is no readable folder."""
    return os.path.lexists(folder) and not (folder.is_dir() and os.access(folder, os.R_OK | os.X_OK))


def _compare(folder: Path, inventory: Inventory, ours: Owner) -> tuple[Match | None, str]:
    """How well the folder's owner matches this inventory, and whose it is, for a message. None if it is nobody's."""
    if others := artifact_files.foreign_files(folder):
        return Match.NOTHING, f"portside.k8s did not write {others[0]}"
    if recorded := owner.read(folder):
        return recorded.match(ours), f"{folder} belongs to {recorded}"
    if cluster := inferred_owner.read(folder):
        match = inferred_owner.match(cluster, folder, inventory, ours.files)
        return match, f"{folder} belongs to the cluster at {cluster.endpoint}"
    return None, ""
