"""System users and groups, and who owns a file."""

from __future__ import annotations

import grp
import os
import pwd
import shutil
from contextlib import suppress
from pathlib import Path

from . import commands

# In the order in which they can be removed.
KINDS = ("user", "group")


def missing(name: str) -> list[str]:
    """Which of the user and the group of that name the host lacks."""
    found = list(KINDS)
    for kind, look_up in (("user", pwd.getpwnam), ("group", grp.getgrnam)):
        with suppress(KeyError):
            look_up(name)
            found.remove(kind)
    return found


def add(kind: str, name: str) -> None:
    """Make a group, or a user in the group of that name who cannot log in."""
    of_user = (f"--gid={name}", "--no-create-home", "--home-dir=/nonexistent", "--shell=/usr/sbin/nologin")
    commands.run(f"{kind}add", "--system", *(of_user if kind == "user" else ()), name)


def remove(kind: str, name: str) -> None:
    if kind not in missing(name):  # userdel takes the user's own group with it
        commands.run(f"{kind}del", name)


def owner(path: str | Path) -> str | None:
    """The owner as USER:GROUP, by number if one of them has no name. None if the path does not exist."""
    if not os.path.exists(path):
        return None
    with suppress(KeyError):
        return f"{Path(path).owner()}:{Path(path).group()}"
    return f"{os.stat(path).st_uid}:{os.stat(path).st_gid}"


def give(path: str | Path, new_owner: str) -> None:
    """Give the path to USER:GROUP."""
    shutil.chown(path, *new_owner.split(":"))
