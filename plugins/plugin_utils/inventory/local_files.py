"""Files on the controller that a setting names."""

from __future__ import annotations

import fcntl
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...module_utils._host.system import files
from ...module_utils._model.base import documents
from ...module_utils._model.base.errors import PortsideError, about, each
from ...module_utils._model.base.values import Json
from ...module_utils._model.control_plane import pod_files
from ..runner import decryption


def locate(name: str, variables: Mapping[str, Any]) -> str:
    """Find a file beside the inventory, in the current folder or beside the playbook. Returns its absolute path."""
    for folder in (variables.get("inventory_dir") or ".", ".", variables.get("playbook_dir") or "."):
        if os.path.exists(path := folder / expanded(name)):
            return str(path.absolute())
    raise PortsideError(
        f"there is no file {name} on the controller, beside the inventory or in {Path.cwd()}. Correct its path."
    )


def expanded(name: str) -> Path:
    """The path with ~ expanded. Path.expanduser would raise for a user that does not exist."""
    return Path(os.path.expanduser(name))


def nearest(path: Path) -> Path:
    """The path itself, or the last folder on the way to it that exists."""
    return next(each for each in (path, *path.parents) if os.path.exists(each))


def is_dangling(path: Path) -> bool:
    return os.path.islink(path) and not os.path.exists(path)


def check_folder(path: Path) -> None:
    """Refuse a path that is a file, or lies below one."""
    if not (found := nearest(path)).is_dir():
        raise PortsideError(f"{found} is a file, so {path} cannot be a folder. Choose another path.")


def check_writable(folder: Path) -> None:
    """Refuse a folder that can be neither written to nor made."""
    check_folder(folder)
    for path in (folder, *folder.parents):
        if is_dangling(path):
            raise PortsideError(f"{path} is a link to {os.readlink(path)}, which does not exist. Correct the link.")
    existing, fix = nearest(folder), "Correct that, or choose another path."
    subject = (
        f"{folder} is not writable" if existing == folder else f"{folder} cannot be made: {existing} is not writable"
    )
    if not os.access(existing, os.W_OK | os.X_OK):
        is_read_only = os.statvfs(existing).f_flag & os.ST_RDONLY
        raise PortsideError(f"{subject}{', as it is mounted read-only' if is_read_only else ' by this user'}. {fix}")
    try:
        # Permissions say nothing of a full disk, or of a file server's own rules.
        with tempfile.TemporaryFile(dir=existing, buffering=0) as file:
            file.write(b"\n")
    except OSError as error:
        raise PortsideError(f"{subject}: {error.strerror}. {fix}") from None


def is_taken(path: Path, is_ours: Callable[[Path], bool]) -> bool:
    """Whether writing there would destroy something of the user's. An empty file, as from mktemp, is free."""
    return os.path.lexists(path) and not (path.is_file() and (not path.stat().st_size or is_ours(path)))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a lock on the folder against other tasks. Without a folder, or on a file system without locks, go on."""
    with ExitStack() as stack:
        with suppress(OSError):
            handle = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, handle)
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield


def stamp(when: float) -> str:
    """A time as it stands in our file names, such as 20260131T120000Z."""
    return time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(when))


def set_aside(path: Path) -> None:
    path.rename(path_aside(path))


def path_aside(path: Path) -> Path:
    """The file's path with its modification time added, or the next second that no other file has."""
    when = path.stat().st_mtime
    while os.path.lexists(target := path.with_name(f"{path.name}.{stamp(when)}")):
        when += 1
    return target


def read(path: str | Path, limit: int) -> bytes:
    """A file's content, decrypted if it is a vault. Up to one byte past the limit, so that the caller can refuse it."""
    if files.head(path, len(decryption.HEADER)) != decryption.HEADER:
        return files.head(path, limit + 1)
    encrypted = files.head(path, decryption.most_bytes(limit) + 1)
    return (encrypted if len(encrypted) > decryption.most_bytes(limit) else decryption.decrypt(encrypted))[: limit + 1]


def with_content(entries: list[Json], find: Callable[[str], str]) -> list[Json]:
    """The entries of control_plane_files, each with the content of its src."""

    def loaded(entry: Json) -> Json:
        with about(entry["src"]):
            try:
                content = read(find(entry["src"]), pod_files.MAX_BYTES)
            except OSError as error:
                raise PortsideError(f"{error.strerror}.") from None
            pod_files.check_size(content)
            return {**entry, "src": None, "content": documents.decode(content)}

    return pod_files.supplied(each(lambda entry: loaded(entry) if "src" in entry else entry, entries))
