"""Flags, judged by the component's own binary, which parses them before it prints its version."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .._model.components import Component
from .._model.errors import PortsideError, suggestion
from .._model.flags import Flags
from . import commands, files, processes

_COMPLAINT = re.compile(r'(?m)^(?:Error: (.*)|E[0-9]{4} .* err="(.*)"|((?:flag provided|invalid|bad flag).*))')
_UNKNOWN = re.compile(r"(?:unknown flag|not defined): -+(\S+)|unrecognized feature gate: (\w+)")
_KNOWN = re.compile(r"(?m)^\s+(?:-\w, )?--([a-z0-9-]+)|(\w+)=true\|false")


def check(component: Component, wanted: Flags, image: str) -> bool:
    """Says whether there was a binary to ask."""
    with _root(component, image) as root:
        for folder in ("/usr/local/bin", "/usr/bin", "/bin") if root else ():
            if os.path.lexists(f"{root}{folder}/{component.program}"):
                ask(component, wanted, "chroot", str(root), f"{folder}/{component.program}")
                return True
    return False


def ask(component: Component, wanted: Flags, *command: str) -> None:
    arguments = [f"--{name}={value}" for name, given in wanted.items() for value in given]
    complaint = _COMPLAINT.search(commands.run(*command, *arguments, "--version", check=False).stderr)
    if complaint is None:
        return
    reason, hint = "".join(complaint.groups("")).replace('\\"', '"').rstrip("."), ""
    if unknown := _UNKNOWN.search(reason):
        usage = commands.run(*command, "--help", check=False)
        kind = 0 if unknown[1] else 1
        known = {found[kind] for found in _KNOWN.findall(usage.stdout + usage.stderr)}
        hint = suggestion(unknown[1] or unknown[2], known)
    raise PortsideError(f"{component.program} refuses its flags: {reason}.{hint} Nothing was changed.")


@contextmanager
def _root(component: Component, image: str) -> Iterator[str | None]:
    """The files of the running container, or else of its image. The binary may need that image's libraries."""
    for pid in filter(processes.is_the_hosts_root, processes.named(component.program)):
        yield f"/proc/{pid}/root/"
        return
    if not commands.find("ctr"):
        yield None
        return
    folder = tempfile.mkdtemp(prefix="portside-")
    images = ("ctr", "--namespace=k8s.io", "images")
    try:
        yield folder if commands.run(*images, "mount", image, folder, check=False).ok else None
    finally:
        with suppress(PortsideError):
            commands.run(*images, "unmount", "--rm", folder)
        files.prune(folder)
