"""Files on the controller that a setting names."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..module_utils._model import documents, pod_files
from ..module_utils._model.errors import PortsideError, about, each
from ..module_utils._model.values import Json


def locate(name: str, variables: Mapping[str, Any]) -> str:
    """The absolute path: beside the inventory, in the current folder, or beside the playbook."""
    for folder in (variables.get("inventory_dir") or ".", ".", variables.get("playbook_dir") or "."):
        if os.path.exists(path := folder / expanded(name)):
            return str(path.absolute())
    raise PortsideError(
        f"there is no file {name} on the controller, beside the inventory or in {Path.cwd()}. Correct its path."
    )


def expanded(name: str) -> Path:
    """Path.expanduser raises for a user that does not exist."""
    return Path(os.path.expanduser(name))


def check_folder(path: Path) -> None:
    nearest = next(each for each in (path, *path.parents) if os.path.exists(each))
    if not nearest.is_dir():
        raise PortsideError(f"{nearest} is a file, so {path} cannot be a folder. Choose another path.")


def read(path: str, limit: int) -> str:
    """One byte past the limit, so that the caller can refuse a larger file."""
    try:
        with open(path, "rb") as file:
            return documents.decode(file.read(limit + 1))
    except OSError as error:
        raise PortsideError(f"{error.strerror}.") from None


def with_content(entries: list[Json], find: Callable[[str], str]) -> list[Json]:
    """The entries of control_plane_files, each with the content of its src."""

    def loaded(entry: Json) -> Json:
        with about(entry["src"]):
            return {**entry, "src": None, "content": read(find(entry["src"]), pod_files.MAX_BYTES)}

    return pod_files.supplied(each(lambda entry: loaded(entry) if "src" in entry else entry, entries))
