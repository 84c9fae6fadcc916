"""Keep our files on the controller out of git, and nobody else's."""

from __future__ import annotations

import fnmatch
import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from ...module_utils._host.system import files
from ...module_utils._model.base.errors import PortsideError

NAME = ".gitignore"
# Matches what local_files.stamp returns.
STAMP = f"{'[0-9]' * 8}T{'[0-9]' * 6}Z"
_ITSELF = f"/{NAME}"


def pattern(name: str) -> str:
    """The line that matches this one file of the folder."""
    return "/" + re.sub(r"([\\*?\[ ])", r"\\\1", name)


def matches(patterns: Iterable[str], name: str) -> bool:
    """Whether one of our patterns matches this file of the folder."""
    return any(fnmatch.fnmatchcase(f"/{name}", re.sub(r"\\(.)", r"[\1]", each)) for each in patterns)


def lines(folder: Path) -> list[str]:
    return (files.read(folder / NAME) or "").splitlines()


def missing(folder: Path, patterns: Sequence[str]) -> list[str]:
    """The patterns that are not in force. A later line that starts with ! may undo one."""
    present = lines(folder)
    start = max((number for number, line in enumerate(present) if line.startswith("!")), default=0)
    return [] if "*" in present[start:] else [each for each in patterns if each not in present[start:]]


def check(path: Path, patterns: Sequence[str]) -> None:
    """Refuse a path that git would commit even after `add`."""
    folder, file = path.parent, path.with_name(NAME)
    if not (folder.is_dir() and _is_in_repository(folder)):
        return
    if file.is_symlink():
        raise PortsideError(f"{file} is a link, which git does not follow, so it would commit {path}. Make it a file.")
    if file.exists() and missing(folder, patterns) and not os.access(file, os.W_OK):
        raise PortsideError(f"{file} is not writable, so git would commit {path}. Correct its permissions.")
    if _is_tracked(path):
        raise PortsideError(
            f"git tracks {path}, and would commit what is written there. "
            f"Run git rm --cached {shlex.quote(str(path))}, or choose another path."
        )


def add(folder: Path, patterns: Sequence[str]) -> None:
    """Append the missing patterns to the folder's .gitignore. A new file ignores itself too."""
    file = folder / NAME
    try:
        if not (wanted := missing(folder, patterns)):
            return
        old = files.read(file)
        # A repository's topmost .gitignore is one that its owner will want to commit.
        if old is None and not (folder / ".git").exists():
            wanted.append(_ITSELF)
        start = f"{old}\n" if old and not old.endswith("\n") else old or ""
        files.edit(file, start + "".join(f"{line}\n" for line in wanted))
    except PermissionError:
        if _is_in_repository(folder):  # elsewhere it may be another user's, as in /tmp
            raise


def remove(folder: Path, patterns: Sequence[str]) -> None:
    """Take the lines out, and the file with them if it has no others."""
    old = (files.read(folder / NAME) or "").splitlines(keepends=True)
    kept = [line for line in old if line.rstrip("\r\n") not in patterns]
    if kept == old:
        return
    if kept in ([], [f"{_ITSELF}\n"]):
        files.remove(folder / NAME)
    else:
        files.edit(folder / NAME, "".join(kept))


def _is_in_repository(folder: Path) -> bool:
    real = folder.resolve()
    return any(os.path.exists(each / ".git") for each in (real, *real.parents))


def _is_tracked(path: Path) -> bool:
    with suppress(FileNotFoundError):  # git is not installed
        command = ["git", "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path.name]
        return subprocess.run(command, cwd=path.parent, capture_output=True, check=False).returncode == 0
    return False
