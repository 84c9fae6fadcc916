"""Find the older archives that backup_keep deletes: those of one cluster, under the names of one destination.

A plain archive says which cluster it is of. The job has no key to an encrypted one, so the folder has a record.
"""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ...module_utils._host.lifecycle import backup_file
from ...module_utils._host.system import files
from ...module_utils._model.base import formats
from ...module_utils._model.base.values import pretty
from ..artifacts import artifact_files, gitignore
from ..inventory import local_files

_KIND = "portside-backups.json"
PATTERN = f"/{artifact_files.BACKUP_RECORDS}"
# age starts each file with random keys, so this much tells it from every other.
_START_BYTES = 2**16


def surplus(path: Path, patterns: Collection[str], origin: str, keep: int) -> list[Path]:
    """What goes once a new archive is at `path`, oldest first. Call it while the earlier one is still there.

    `patterns` are the destination's lines of .gitignore, which match the names that we give its archives.
    """
    recorded, dated = _record(path.parent, origin), []
    for found in files.matching(path.parent, "*"):
        if found.is_symlink() or not found.is_file() or not gitignore.matches(patterns, found.name):
            continue
        with suppress(OSError):  # another user's
            description = backup_file.described(found)
            is_ours = description and backup_file.origin(description) == origin
            if created := description["created"] if is_ours else recorded.get(_fingerprint(found)):
                dated.append((created, local_files.path_aside(path) if found == path else found))
    return [found for _, found in sorted(dated)][: max(0, len(dated) + 1 - keep)]


def remember(archive: Path, folder: Path, origin: str, created: float) -> None:
    """Put an encrypted archive on the folder's record."""
    gitignore.add(folder, [PATTERN])
    record = {"created": {**_record(folder, origin), _fingerprint(archive): created}}
    files.write(_record_path(folder, origin), pretty(formats.stamped(_KIND, record)), 0o600)


def _record(folder: Path, origin: str) -> dict[str, float]:
    """When each encrypted archive was made, by its fingerprint. A damaged record knows none, so they all stay."""
    stored = artifact_files.read_json(path := _record_path(folder, origin))
    found = formats.read(_KIND, stored, path).get("created") if isinstance(stored, dict) else None
    entries = found.items() if isinstance(found, dict) else ()
    return {fingerprint: created for fingerprint, created in entries if isinstance(created, (int, float))}


def _record_path(folder: Path, origin: str) -> Path:
    return folder / artifact_files.BACKUP_RECORDS.replace("*", origin)


def _fingerprint(path: Path) -> str:
    return hashlib.sha256(files.head(path, _START_BYTES)).hexdigest()
