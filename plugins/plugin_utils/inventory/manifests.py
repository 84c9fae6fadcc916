"""The entries of portside_manifests, as options for kube_apply."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...module_utils._host.kube import manifest_files
from ...module_utils._model.base import documents, urls, values
from ...module_utils._model.base.errors import PortsideError, about, each
from ...module_utils._model.base.values import Json
from ...module_utils._model.kube import objects
from . import local_files


def entries(value: object) -> list[Json]:
    """Parse the setting into entries, each with a `src` or a `definition`.

    Neighbouring inline objects become one entry, so that they are applied and awaited together.
    """

    def one(numbered: tuple[int, object]) -> Json:
        number, item = numbered
        with about(f"entry {number}"):
            if isinstance(item, dict) and set(item) in ({"src"}, {"definition"}):  # as kube_apply takes them
                item = next(iter(item.values()))
            if isinstance(item, str) and "\n" not in item.strip() and not item.lstrip().startswith("{"):
                return {"src": _source(values.line(item))}
            return {"definition": _not_empty(objects.read(item))}

    found: list[Json] = []
    for entry in each(one, enumerate(_as_list(value), start=1)):
        if found and "definition" in found[-1] and "definition" in entry:
            found[-1]["definition"] += entry["definition"]
        else:
            found.append(entry)
    return found


def _as_list(value: object) -> list[Any]:
    """The setting as a list. INI, -e and Vault leave a list as text."""
    if not isinstance(value, str):
        return values.items(value)
    if re.match(r"\s*\[\s*\{|\s*- ", value):
        return values.items(documents.parse(value))
    names = re.split(r",?\s+|,(?=https?://)|(?<=\.yml),|(?<=\.yaml),|(?<=\.json),", value.strip())
    if all(re.match(r"https?://|[^:]*\.(ya?ml|json)$", name) for name in names) and names[0][0] != "[":
        return names
    return values.words(value) if value.lstrip().startswith("[") else [value]


def located(given: list[Json], variables: Mapping[str, Any]) -> list[Json]:
    """The entries, with each file as an absolute path."""
    return each(lambda entry: {"src": local_files.locate(entry["src"], variables)} if is_file(entry) else entry, given)


def is_file(entry: Json) -> bool:
    return "src" in entry and "://" not in entry["src"]


def read_file(path: str, recursive: bool = False) -> list[Json]:
    """The objects in a file or a folder on the controller."""
    try:
        found = manifest_files.read(path, recursive, reader=local_files.read)
    except OSError as error:
        raise PortsideError(f"{error.filename}: {error.strerror}.") from None
    with about(path):
        return _not_empty(found)


def left_out(given: list[Json]) -> list[str]:
    """A warning for each folder that has more in it than is applied."""
    names = [entry["src"] for entry in filter(is_file, given)]
    listed = {path for name in names for path in (Path(name), *Path(name).parents)}
    return [warning for name in names for warning in manifest_files.left_out(name, listed=listed)]


def with_objects(given: list[Json]) -> list[Json]:
    """The entries, with each file replaced by its objects, as the node does not have the file."""
    return each(lambda entry: {"definition": read_file(entry["src"])} if is_file(entry) else entry, given)


def labels(given: list[Json]) -> list[str]:
    """A name for each entry that is safe to print."""

    def label(entry: Json) -> str:
        if "src" in entry:
            return str(entry["src"]) if is_file(entry) else urls.public(entry["src"])
        more = len(entry["definition"]) - 1
        return objects.label(entry["definition"][0]) + (f" and {more} more" if more else "")

    return [label(entry) for entry in given]


def _source(text: str) -> str:
    """Check that the text is a file's name, or a URL that can be downloaded."""
    if not text or text.startswith("{") or ("://" in text and not text.lower().startswith(("http://", "https://"))):
        raise PortsideError(f"{urls.quoted(text)}: expected an http or https URL, a file or an object.")
    if "://" in text:
        urls.parse(text)
    if re.match(r"(?i)https://github\.com/[^/]+/[^/]+/(blob|tree)/[^?]*$", text):
        raise PortsideError(f"{urls.quoted(text)} is a web page. Give the address behind its Raw button.")
    return text


def _not_empty(found: list[Json]) -> list[Json]:
    if not found:
        raise PortsideError("there is no object in it.")
    return found
