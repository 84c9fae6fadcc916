"""The entries of portside_manifests, as options for kube_apply."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..module_utils._host import manifest_files
from ..module_utils._model import objects, urls, values
from ..module_utils._model.errors import PortsideError, about
from ..module_utils._model.values import Json
from . import local_files


def entries(value: object) -> list[Json]:
    """Neighbouring inline objects become one entry, so that they are applied and awaited together."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        value = values.words(value)
    found: list[Json] = []
    for number, item in enumerate(value if isinstance(value, list) else [value], start=1):
        with about(f"entry {number}"):
            if isinstance(item, str) and "\n" not in item.strip() and not item.lstrip().startswith("{"):
                found.append({"src": _source(item.strip())})
            elif found and "definition" in found[-1]:
                found[-1]["definition"] += _some(objects.read(item))
            else:
                found.append({"definition": _some(objects.read(item))})
    return found


def located(given: list[Json], variables: Mapping[str, Any]) -> list[Json]:
    """With each file as an absolute path."""
    return [{"src": local_files.locate(entry["src"], variables)} if is_file(entry) else entry for entry in given]


def is_file(entry: Json) -> bool:
    return "src" in entry and "://" not in entry["src"]


def read_file(path: str, recursive: bool = False) -> list[Json]:
    try:
        found = manifest_files.read(path, recursive)
    except OSError as error:
        raise PortsideError(f"{error.filename}: {error.strerror}.") from None
    with about(path):
        return _some(found)


def with_objects(given: list[Json]) -> list[Json]:
    """With the objects of each file, for a host that does not have it."""
    return [{"definition": read_file(entry["src"])} if is_file(entry) else entry for entry in given]


def labels(given: list[Json]) -> list[str]:
    """A name for each entry that is safe to print."""

    def label(entry: Json) -> str:
        if "src" in entry:
            return str(entry["src"]) if is_file(entry) else urls.public(entry["src"])
        more = len(entry["definition"]) - 1
        return objects.label(entry["definition"][0]) + (f" and {more} more" if more else "")

    return [label(entry) for entry in given]


def _source(text: str) -> str:
    if not text or ("://" in text and not text.lower().startswith(("http://", "https://"))):
        raise PortsideError("expected an http or https URL, a file or an object.")
    return text


def _some(found: list[Json]) -> list[Json]:
    if not found:
        raise PortsideError("there is no object in it.")
    return found
