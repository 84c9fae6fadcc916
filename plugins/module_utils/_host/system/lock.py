"""One changing run on a node at a time."""

from __future__ import annotations

import fcntl
import os

from ..._model.base.errors import PortsideError
from . import commands, files, timeouts

FILE = "/run/portside.lock"
WAIT_SECONDS = 300


def take() -> None:
    """Take the node's lock, waiting for another run to end. It is held until this process ends, however it ends."""
    descriptor = os.open(FILE, os.O_RDWR | os.O_CREAT, 0o600)

    def obstacle() -> str | None:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return f"process {files.read(FILE) or 'unknown'}"
        return None

    if holder := commands.wait(obstacle, WAIT_SECONDS):
        waited = timeouts.scaled(WAIT_SECONDS)
        raise PortsideError(f"another run, {holder}, still changes this host after {waited} s. Try again later.")
    files.edit(FILE, str(os.getpid()))


def remove() -> None:
    """Delete the lock file, as the last step of a reset."""
    files.remove(FILE)
