"""The objects in a file or a folder, as `kubectl --filename` finds them."""

from __future__ import annotations

import hashlib
from pathlib import Path

from ..._model.base import documents, limits
from ..._model.base.errors import PortsideError, about
from ..._model.base.values import Json
from ..._model.kube import objects
from ..system import files

_SUFFIXES = (".json", ".yaml", ".yml")


def read(name: str, recursive: bool = False, digest: str | None = None) -> list[Json]:
    """The objects in a file or a folder. `digest` is the SHA-256 that a file must have."""
    top = Path(name).expanduser()
    if not top.is_dir():
        return parse(name, files.head(top, limits.MAX_BYTES + 1), digest)  # one byte more shows a larger file
    if digest:
        raise PortsideError(f"{name} is a folder, and a checksum is that of one file.")
    paths = sorted(path for path in top.glob("**/*" if recursive else "*") if path.suffix in _SUFFIXES)
    found, room = [], limits.MAX_BYTES
    for path in filter(Path.is_file, paths):
        if path.stem == "kustomization":
            raise PortsideError(f"{path} is for kustomize. Apply the output of `kubectl kustomize {path.parent}`.")
        content = files.head(path, room + 1)
        if (room := room - len(content)) < 0:
            raise PortsideError(f"{name}: its files are larger than {limits.MAX_BYTES // 2**20} MiB. Split it.")
        found += parse(str(path), content)
    if not paths:
        raise PortsideError(f"{name}: the folder has no file that ends in {', '.join(_SUFFIXES)}.")
    return found


def parse(name: str, content: bytes, digest: str | None = None) -> list[Json]:
    """The objects in a file's content, after checking its SHA-256 if `digest` is given."""
    with about(name):
        if digest and digest != (found := hashlib.sha256(content).hexdigest()):
            raise PortsideError(f"checksum mismatch: it has {found}, but {digest} is pinned.")
        return objects.read(documents.decode(content))
