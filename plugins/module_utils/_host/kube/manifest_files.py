"""The objects in a file or a folder, as `kubectl --filename` finds them."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection
from pathlib import Path

from ..._model.base import documents, limits
from ..._model.base.errors import PortsideError, about
from ..._model.base.values import Json
from ..._model.kube import objects
from . import kustomize
from .packed_files import Reader, as_stored

_SUFFIXES = (".json", ".yaml", ".yml")
# Nobody expects these to be applied.
_NO_MANIFEST = re.compile(r"(?i)\..*|(readme|licen[sc]e|owners)(\..*)?|.*(\.md|~)")


def read(name: str, recursive: bool = False, digest: str | None = None, reader: Reader = as_stored) -> list[Json]:
    """The objects in a file or a folder. `digest` is the SHA-256 that a file must have."""
    top = Path(name).expanduser()
    is_folder = top.is_dir()
    if is_folder and digest:
        raise PortsideError(f"{name} is a folder, and a checksum is that of one file.")
    paths = list(filter(_is_manifest, _entries(top, recursive))) if is_folder else [top]
    if not paths:
        raise PortsideError(f"{name}: the folder has no file that ends in {', '.join(_SUFFIXES)}.")
    found, room = [], limits.MAX_BYTES
    for path in paths:
        if path.stem.lower() == "kustomization":
            raise PortsideError(f"{path} is for kustomize, which builds {path.parent} if that is named by itself.")
        if path.name == "Chart.yaml":
            raise PortsideError(
                f"{path.parent} is a chart. Give it as `chart`, in portside_manifests or to helm_release."
            )
        with about(str(path)):
            content = reader(path, room)
        if (room := room - len(content)) < 0 and is_folder:
            raise PortsideError(f"{name}: its files are larger than {limits.MAX_BYTES // 2**20} MiB. Split it.")
        found += parse(str(path), content, digest)
    return found


def left_out(name: str, recursive: bool = False, listed: Collection[Path] = ()) -> list[str]:
    """A warning if this is a folder with something in it that `read` skips, and that is not `listed` by itself."""
    top = Path(name).expanduser()
    is_plain_folder = top.is_dir() and not kustomize.folder_of(name) and not (top / "Chart.yaml").exists()
    others = [path for path in _entries(top, recursive) if not _is_manifest(path)] if is_plain_folder else []
    names = [
        f"{path.relative_to(top)}{'/' * path.is_dir()}"
        for path in others
        if not any(map(_NO_MANIFEST.fullmatch, path.relative_to(top).parts))
        and path not in listed
        and (not path.is_dir() or not recursive or path.is_symlink())
    ]
    shown = ", ".join(names[:10]) + (f" and {len(names) - 10} more" if names[10:] else "")
    fix = f"Only files that end in {', '.join(_SUFFIXES)} are. Rename it, list it by itself, or move it out."
    return [f"{name}: {shown} is not applied. {fix}"] if names else []


def _entries(folder: Path, recursive: bool) -> list[Path]:
    return sorted(folder.rglob("*") if recursive else folder.iterdir())


def _is_manifest(path: Path) -> bool:
    """A link that leads nowhere is one too, so that reading it fails. An editor's lock is such a link, and hidden."""
    is_broken = path.is_symlink() and not path.exists() and not path.name.startswith(".")
    return path.suffix.lower() in _SUFFIXES and (path.is_file() or is_broken)


def parse(name: str, content: bytes, digest: str | None = None) -> list[Json]:
    """The objects in a file's content, after checking its SHA-256 if `digest` is given."""
    with about(name):
        limits.check_size(length=len(content))
        if digest and digest != (found := hashlib.sha256(content).hexdigest()):
            raise PortsideError(f"checksum mismatch: it has {found}, but {digest} is pinned.")
        if content.startswith(b"$ANSIBLE_VAULT;"):
            raise PortsideError("it is a vault, which only the controller can decrypt. Name a file that is there.")
        return objects.read(documents.decode(content))
