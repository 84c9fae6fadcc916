"""Read and write a file on a host as a stream. Ansible's own transfers need a file on the controller."""

from __future__ import annotations

import io
import itertools
import shlex
from typing import IO, Any

from ...module_utils._model.base.errors import PortsideError

# Each piece is one command, and is held in memory.
_PIECE = 2**22
# A login script may print something before the command does.
_START = "portside-data"


class Download(io.RawIOBase):
    """A file on the host, which is fetched as it is read. Each piece is also written to `copy_to`."""

    def __init__(self, connection: Any, path: str, copy_to: IO[bytes]) -> None:
        self._host, self._path, self._copy = connection, path, copy_to
        self._numbers, self._piece = itertools.count(), io.BytesIO()
        self._is_last = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (count := self._piece.readinto(buffer)) or self._is_last:
            return count
        script = f"echo {_START}; dd if={shlex.quote(self._path)} bs={_PIECE} skip={next(self._numbers)} count=1"
        piece = _run(self._host, script).partition(f"{_START}\n".encode())[2]
        self._copy.write(piece)
        self._piece, self._is_last = io.BytesIO(piece), len(piece) < _PIECE
        return self._piece.readinto(buffer)


def upload(connection: Any, source: IO[bytes], path: str) -> None:
    """Write the rest of a stream to a file on the host."""
    if not connection.has_pipelining:
        raise PortsideError(
            f"the connection {connection.transport} cannot pass data to a command, which an encrypted backup needs. "
            "Use ssh, or decrypt the archive with `age -d` and restore that."
        )
    # Each piece names its place, so a command that Ansible tries again does no harm.
    for number, piece in enumerate(iter(lambda: source.read(_PIECE), b"")):
        _run(connection, f"umask 077; dd of={shlex.quote(path)} bs={_PIECE} seek={number}", piece)


def _run(connection: Any, script: str, data: bytes | None = None) -> bytes:
    """What a script prints, when the user that logs in runs it."""
    if connection.transport == "ssh" and connection.has_tty:
        raise PortsideError("a terminal would garble the encrypted backup. Take -t or RequestTTY out of SSH's options.")
    # At -vvv, the connection would print the output.
    context = connection._play_context
    was_hidden, context.no_log = context.no_log, True
    try:
        status, printed, said = connection.exec_command(f"/bin/sh -c {shlex.quote(script)}", data, sudoable=False)
    finally:
        context.no_log = was_hidden
    if status:
        raise PortsideError(f"the transfer of the backup failed: {said.decode(errors='replace').strip()}")
    return bytes(printed)
