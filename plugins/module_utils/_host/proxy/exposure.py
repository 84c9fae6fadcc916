"""Where a password lies open on this host."""

from __future__ import annotations

import stat
from collections.abc import Collection
from contextlib import suppress

from ..._model.base import units
from ..system import commands, files

# Each folder, with how deep scripts and configuration lie in it.
_PLACES = {"/etc": 6, "/usr/lib/systemd/system": 2, "/usr/local/bin": 1, "/opt": 2, "/root": 2, "/home": 2}
_MOST_BYTES = 2**20


def files_with(spellings: Collection[str]) -> list[str]:
    """Each of the user's files that has one of these texts, with a word on it if any user can read that."""
    if not spellings:
        return []
    found = []
    for folder, depth in _PLACES.items():
        options = ("-maxdepth", str(depth), "-type", "f", "-size", f"-{_MOST_BYTES}c", "-print0")
        for path in sorted(filter(None, commands.run("find", folder, *options, check=False).stdout.split("\0"))):
            with suppress(OSError):  # such as a home on a file server, which root may not read
                text = files.read(path) or ""
                if any(each in text for each in spellings) and not units.is_ours(text):
                    found.append(f"{path} (any user can read it)" if _is_public(path, text) else path)
    return found


def _is_public(path: str, text: str) -> bool:
    if ".service" in path and "Environment=" in text:  # `systemctl show` prints it
        return True
    return bool(files.mode(path) & stat.S_IROTH) and not path.startswith(("/root/", "/home/"))
