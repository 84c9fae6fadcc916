"""Files of the controller on their way to a node: each relative path, with its content in base64."""

from __future__ import annotations

import base64
import fnmatch
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from ..._model.base import limits
from ..._model.base.errors import PortsideError, about
from ..system import files

# Takes a path and a limit, and returns the content up to one byte past that, which shows a larger file.
Reader = Callable[[Path, int], bytes]
_MOST_FILES = 10_000


def as_stored(path: Path, limit: int) -> bytes:
    return files.head(path, limit + 1)


def pack(paths: Iterable[Path], top: Path, reader: Reader) -> dict[str, str]:
    """These files, by their paths below `top`."""
    found, room = {}, limits.MAX_BYTES
    for path in paths:
        with about(str(path)):
            content = reader(path, room)
        found[str(path.relative_to(top))] = base64.b64encode(content).decode()
        if (room := room - len(content)) < 0 or len(found) > _MOST_FILES:
            raise PortsideError(f"it has more than {limits.MAX_BYTES // 2**20} MiB, or than {_MOST_FILES:,} files.")
    return found


def of_chart(name: str, reader: Reader = as_stored) -> dict[str, str]:
    """A chart's folder or archive. Where it lies and what it is called make no difference."""
    top = Path(os.path.abspath(os.path.expanduser(name)))
    with about(name):
        if not top.exists():
            raise PortsideError("there is no such folder or archive. For a chart in a repository, give repo.")
        if not top.is_dir():
            return {"chart.tgz": pack([top], top.parent, reader)[top.name]}
        if not (top / "Chart.yaml").is_file():
            raise PortsideError("the folder has no Chart.yaml, so it is no chart.")
        return {f"chart/{path}": content for path, content in pack(_below(top), top, reader).items()}


def unpack(packed: Mapping[str, str], folder: Path) -> None:
    for name, content in packed.items():
        path = inside(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(content))


def inside(folder: Path, name: str) -> Path:
    if not (path := Path(os.path.normpath(folder / name))).is_relative_to(folder):
        raise PortsideError(f"{name} is no path inside a folder.")
    return path


def _below(top: Path) -> Iterator[Path]:
    """The files in a chart's folder, also behind links. helm has the last word on those that it ignores."""
    rules = [line.strip() for line in (files.read(top / ".helmignore") or "").splitlines()]
    patterns = [] if any(rule.startswith("!") for rule in rules) else [rule for rule in rules if rule[:1] not in "#"]

    def is_wanted(path: Path) -> bool:
        parts = path.relative_to(top).parts
        return parts == (".helmignore",) or not any(
            _matches(each, parts, path.is_dir()) for each in (".git", *patterns)
        )

    for folder, inner, names in os.walk(top, followlinks=True):
        inner[:] = sorted(each for each in inner if is_wanted(Path(folder, each)))
        yield from (
            path for path in (Path(folder, each) for each in sorted(names)) if path.is_file() and is_wanted(path)
        )


def _matches(pattern: str, parts: tuple[str, ...], is_folder: bool) -> bool:
    """Whether a line of .helmignore is for this path. One with no slash in it is for a name at any depth."""
    wanted = pattern.strip("/").split("/")
    compared = parts if "/" in pattern.rstrip("/") else parts[-1:]
    is_alike = len(compared) == len(wanted) and all(map(fnmatch.fnmatchcase, compared, wanted))
    return is_alike and (is_folder or not pattern.endswith("/"))
