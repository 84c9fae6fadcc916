"""Write adopt.yml's files without losing what the user has made of earlier ones."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ...module_utils._host.system import files
from ...module_utils._model.base import values
from ...module_utils._model.base.errors import PortsideError
from ..inventory import local_files

# The digest is that of the rest as it was written. It tells whether the user has edited the file.
_HEADER = "# Written by portside.k8s.adopt ({}). Edit it as you like: a later run keeps your edits.\n"
_DIGEST = re.compile(r"# Written by portside\.k8s\.adopt \((\w+)\).*\n")


def check(path: Path) -> None:
    """Refuse a path that cannot be written, or that has a file of the user's."""
    if path.is_dir():
        raise PortsideError(f"{path} is a folder. Name a file, such as {path / 'adopted.yml'}.")
    if local_files.is_taken(path, lambda _: bool(_DIGEST.search(files.read(path) or ""))):
        raise PortsideError(f"{path} exists, and portside.k8s.adopt did not write it. Choose another path.")
    local_files.check_writable(path.parent)


def is_edited(path: Path) -> bool:
    text = files.read(path) or ""
    found = _DIGEST.search(text)
    return found is not None and found[1] != values.digest(text.replace(found[0], "", 1))


def write(path: Path, body: str, is_dry_run: bool) -> str:
    """Write the file, or beside it if the user has edited it. Returns what to tell them."""
    check(path)
    digest, earlier = values.digest(body), _DIGEST.search(files.read(path) or "")
    if earlier and earlier[1] == digest:
        return f"{path}, which is up to date" + (", and has your edits" if is_edited(path) else "")
    # Ansible reads no file with this ending.
    target = path.with_name(f"{path.name}.new") if is_edited(path) else path
    check(target)
    if not is_dry_run:
        files.write(os.path.realpath(target), _HEADER.format(digest) + body)
    said = f"{path} has your edits, and stays. What was read now is in {target}" if target != path else str(path)
    return f"{said} (not written in a dry run)" if is_dry_run else said
