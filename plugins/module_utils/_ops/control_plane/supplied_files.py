"""The files of control_plane_files. Their content may be secret, so no diff shows it."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from ..._host.kubeadm import claims
from ..._host.system import files, state
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from .. import transaction
from ..plan import Plan
from .pod_design import Supplied


def wanted(entries: list[Json] | None) -> Supplied:
    """Each file as it should be. For one that is no longer listed, that is the file which it replaced, or None."""
    if entries is None:
        return {}
    found = {path: _backup(path) for path in claims.load(claims.FILES_PART)}
    for entry in entries:
        if "src" in entry or files.is_folder(entry["dest"]):
            problem = "src is read on the controller" if "src" in entry else "it is a folder on this host"
            raise PortsideError(f"control_plane_files: {entry['dest']}: {problem}.")
        found[entry["dest"]] = {"text": entry["content"], "mode": int(entry["mode"], 8)}
    return found


def add(result: Plan, entries: list[Json] | None, supplied: Supplied) -> None:
    """Claim the listed files and write the new ones, before the pods change.

    A file that exists changes later, in the transaction of a pod that reads it.
    """
    paths = [entry["dest"] for entry in entries or []]
    if {*paths} - {*claims.load(claims.FILES_PART)}:
        result.then(partial(claim, paths))
    for path in paths:
        if (file := supplied[path]) and not files.exists(path):
            result.change(f"write {path}", partial(files.write, path, file["text"], file["mode"]))


def claim(paths: list[str]) -> None:
    """Record these files as ours, and keep what the host has in their place."""
    owned = claims.load(claims.FILES_PART)
    for path in (path for path in paths if path not in owned):
        if files.exists(path):
            state.back_up(path)
        owned[path] = {"made_folders": [str(folder) for folder in Path(path).parents if not files.exists(folder)]}
        claims.save(claims.FILES_PART, owned)


def update(result: Plan, supplied: Supplied) -> None:
    """Write the existing files that differ."""
    for path, found in transaction.on_disk(supplied).items():
        if (file := supplied[path]) and file != found:
            result.change(f"write {path}", partial(_write_once, path, file))


def drop(result: Plan, entries: list[Json] | None) -> None:
    """Remove or restore the files that are no longer listed.

    It comes after the pods, which need a file until they have restarted without it.
    """
    if entries is None:
        return
    listed = {entry["dest"] for entry in entries}
    for path in claims.load(claims.FILES_PART):
        if path not in listed:
            result.change(f"{'restore' if state.has_backup(path) else 'remove'} {path}", partial(_release, path))


def _backup(path: str) -> files.File | None:
    return next(iter(transaction.on_disk([str(state.backup_of(path))]).values()), None)


def _write_once(path: str, file: files.File) -> None:
    """Write the file, unless a pod's transaction already has.

    A second write would give the path another inode than the one that the new pod has mounted.
    """
    if files.read(path) == file["text"]:
        files.set_mode(path, file["mode"])
    else:
        files.write(path, file["text"], file["mode"])


def _release(path: str) -> None:
    owned = claims.load(claims.FILES_PART)
    if theirs := _backup(path):
        _write_once(path, theirs)
    else:
        files.remove(path)
    made = owned.pop(path)["made_folders"]
    for folder in made:
        files.prune(folder)
    # A folder that still holds another of our files goes with the last of them.
    for other, record in owned.items():
        shared = [folder for folder in made if Path(other).is_relative_to(folder)]
        record["made_folders"] = sorted({*record["made_folders"], *shared}, reverse=True)
    claims.save(claims.FILES_PART, owned)
    files.remove(state.backup_of(path))
