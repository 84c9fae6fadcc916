"""Files, written whole or not at all."""

from __future__ import annotations

import errno
import hashlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypedDict

# These three say no where the user may not look. A link that leads nowhere takes its path too.
is_file, is_folder, is_taken = os.path.isfile, os.path.isdir, os.path.lexists
real_path, size, changed_at, set_mode = os.path.realpath, os.path.getsize, os.path.getmtime, os.chmod


class File(TypedDict):
    text: str
    mode: int


def exists(path: str | Path) -> bool:
    """Whether the path exists. Unlike `is_file`, it raises where the user may not look."""
    return Path(path).exists()


def matching(folder: str | Path, pattern: str) -> list[Path]:
    return sorted(Path(folder).glob(pattern))


def link_target(path: str | Path) -> str | None:
    return os.readlink(path) if os.path.islink(path) else None


def link(path: Path, target: str | Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)


def make_folder(path: str | Path, permissions: int) -> None:
    Path(path).mkdir(permissions, parents=True, exist_ok=True)


def scratch() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder, for a `with` block."""
    return tempfile.TemporaryDirectory(prefix="portside-")


def read(path: str | Path) -> str | None:
    """The file's text, or None if it does not exist."""
    try:
        return Path(path).read_bytes().decode(errors="surrogateescape")
    except FileNotFoundError:
        return None


def head(path: str | Path, most_bytes: int) -> bytes:
    """The start of a file that may be of any size."""
    with open(path, "rb") as file:
        return file.read(most_bytes)


def sha256(file: IO[bytes]) -> bytes:
    """The digest of the rest of this file."""
    digest = hashlib.sha256()
    while chunk := file.read(2**20):
        digest.update(chunk)
    return digest.digest()


def sync(path: str | Path) -> None:
    """Have the file written to its disk."""
    with open(path, "rb") as file:
        os.fsync(file.fileno())


def mode(path: str | Path) -> int:
    return stat.S_IMODE(os.stat(path).st_mode)


@contextmanager
def replacing(path: str | Path, permissions: int, durable: bool = True) -> Iterator[IO[bytes]]:
    """Open a temporary file that replaces `path` if the block ends well.

    Its name starts with a dot, which the kubelet skips among static pods.
    """
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with (
        naming(target),
        tempfile.NamedTemporaryFile(dir=target.parent, prefix=f".{target.name}.", delete=False) as file,
    ):
        try:
            yield file
            file.flush()
            os.fchmod(file.fileno(), permissions)
            if durable:
                os.fsync(file.fileno())
            os.replace(file.name, target)
        finally:
            Path(file.name).unlink(missing_ok=True)


def write(path: str | Path, text: str, permissions: int = 0o644) -> None:
    with replacing(path, permissions) as file:
        file.write(text.encode(errors="surrogateescape"))


def edit(path: str | Path, text: str) -> None:
    """Rewrite somebody else's file in place, which keeps its owner, label, links and bind mounts."""
    with naming(path):
        Path(path).write_bytes(text.encode(errors="surrogateescape"))


@contextmanager
def private(text: str) -> Iterator[str]:
    """A temporary file with this text, for one command to read, so that secrets stay off its command line."""
    with tempfile.NamedTemporaryFile(buffering=0, prefix="portside-") as file:
        edit(file.name, text)
        yield file.name


def remove(path: str | Path) -> None:
    """Remove a file or a folder. A folder that is a mount point is emptied, and keeps its lost+found."""
    target = Path(path)
    if target.is_symlink() or not target.is_dir():
        target.unlink(missing_ok=True)
        return
    empty(target)
    prune(target)


def empty(folder: str | Path) -> None:
    """Remove the `contents` of a folder, or of the one that this is a link to."""
    for child in contents(folder):
        if child.is_dir() and not child.is_symlink():
            shutil.rmtree(child)
        else:
            child.unlink()


def contents(folder: str | Path) -> list[Path]:
    """What is in a folder, without the lost+found of a disk of its own."""
    return [child for child in matching(folder, "*") if child.name != "lost+found"]


def copy(source: str | Path, target: Path) -> None:
    """Copy a file or a link with its owner, mode and times, whole or not at all. The target may be running."""
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished, found = target.with_name(f".{target.name}.portside"), os.lstat(source)
    unfinished.unlink(missing_ok=True)
    try:
        if not os.path.islink(source):
            unfinished.touch(0o600)  # it may hold a secret
        shutil.copyfile(source, unfinished, follow_symlinks=False)
        os.lchown(unfinished, found.st_uid, found.st_gid)  # before the mode, as it clears setuid
        shutil.copystat(source, unfinished, follow_symlinks=False)
        if not unfinished.is_symlink():
            sync(unfinished)
        os.replace(unfinished, target)
    finally:
        unfinished.unlink(missing_ok=True)


def copy_contents(source: str, target: str) -> None:
    """Copy what is in a folder into another, without the files' owners and modes."""
    shutil.copytree(source, target, dirs_exist_ok=True, copy_function=shutil.copyfile)


def prune(folder: str | Path) -> None:
    """Remove the folder if nobody has anything left in it."""
    with suppress(OSError):
        os.rmdir(folder)


def holds_something(path: str | Path) -> bool:
    """Whether this is a file, or a folder that is not empty."""
    target = Path(path)
    return any(target.iterdir()) if target.is_dir() else os.path.lexists(target)


def mounts_below(folder: str) -> list[str]:
    """The mount points inside the folder, deepest first, as they must be unmounted."""
    return sorted((point for point in mount_points() if point.startswith(f"{os.path.realpath(folder)}/")), reverse=True)


def mount_points() -> list[str]:
    return [line.split()[1].replace("\\040", " ") for line in (read("/proc/mounts") or "").splitlines()]


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Give an error the file's path, which that of a full disk lacks."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO):
            error.filename = str(path)
        raise


def use_usual_umask() -> None:
    """Ignore the login's umask: pods that are not root must reach the folders that we and kubeadm make."""
    os.umask(0o022)
