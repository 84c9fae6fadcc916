"""The files of a pulled image, to run its programs with the libraries that they need."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..._model.base.errors import PortsideError
from ..system import commands, files


@contextmanager
def mounted(image: str) -> Iterator[str | None]:
    """Mount the image, and yield its root folder. None if it cannot be mounted."""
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


def find(root: str | None, program: str) -> str | None:
    """The program's path inside that root."""
    paths = (f"{folder}/{program}" for folder in ("/usr/local/bin", "/usr/bin", "/bin"))
    return next((path for path in paths if root and os.path.lexists(root + path)), None)
