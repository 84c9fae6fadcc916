"""The entries of portside_manifests and portside_cni_manifests, and the files that they name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from ...module_utils._host.kube import kustomize, manifest_files, packed_files
from ...module_utils._model.base import addresses, documents, limits, scalars, urls, values
from ...module_utils._model.base.errors import PortsideError, about, each, refuse
from ...module_utils._model.base.values import Json
from ...module_utils._model.helm import charts
from ...module_utils._model.kube import api_paths, objects
from ...module_utils._model.kube.objects import is_object
from . import local_files

_FORMS = ("src", "definition")


def entries(value: object) -> list[Json]:
    """Parse the setting into entries, each with a `src`, a `definition` or a `chart`.

    Neighbouring inline objects become one entry, so that they are applied and awaited together.
    """

    def one(numbered: tuple[int, object]) -> Json:
        with about(f"entry {numbered[0]}"):
            return _entry(numbered[1])

    found: list[Json] = []
    for entry in each(one, enumerate(_as_list(value), start=1)):
        if found and set(found[-1]) == set(entry) == {"definition"}:
            found[-1]["definition"] += entry["definition"]
        else:
            found.append(entry)
    repeated = Counter(f"{entry['namespace']}/{entry['release']}" for entry in found if "chart" in entry)
    refuse(
        f"{count} entries are the release {name}. Give each its own release."
        for name, count in repeated.items()
        if count > 1
    )
    return found


def _entry(item: object) -> Json:
    if isinstance(item, str) and "\n" not in item.strip() and not item.lstrip().startswith("{"):
        return {"src": _source(values.line(item))}
    if isinstance(item, str):
        item = parsed[0] if len(parsed := _parsed(item)) == 1 and isinstance(parsed[0], dict) else parsed
    if not isinstance(item, dict) or is_object(item):
        return {"definition": _not_empty(objects.read(item))}
    if "chart" in item:
        given = values.mapping_with(item, charts.KEYS)
        with about("values"):
            parts = [
                each.strip() if charts.is_values_file(each) else charts.merged_values(each)
                for each in values.items(given.get("values"))
            ]
        return {**charts.entry(given), "values": parts}
    given = values.mapping_with(item, (*_FORMS, "namespace", "chart"))
    if len(forms := [name for name in _FORMS if name in given]) != 1:
        raise PortsideError("give one of src, definition and chart. An object needs its apiVersion and its kind.")
    namespace = values.option(given, "namespace", addresses.namespace)
    content = given[forms[0]]
    found = _entry(content) if isinstance(content, str) else {"definition": _not_empty(objects.read(content))}
    return {**found, "namespace": namespace} if namespace else found


def _parsed(text: str) -> list[Any]:
    """The entries or objects in a text. A chart is read as typed, and all else as kubectl would."""
    found = values.items(documents.parse(text))
    if not any(map(charts.is_entry, found)):
        return found
    as_typed = values.items(documents.parse(text, scalars.with_numbers))
    return [typed if charts.is_entry(typed) else item for item, typed in zip(found, as_typed)]


def _as_list(value: object) -> list[Any]:
    """The setting as a list. INI, -e and Vault leave a list as text."""
    if not isinstance(value, str):
        return values.items(value)
    if re.match(r"\s*\[\s*\{|\s*- ", value):
        return _parsed(value)
    names = re.split(r",?\s+|,(?=https?://)|(?<=\.yml),|(?<=\.yaml),|(?<=\.json),", value.strip())
    if all(re.match(r"https?://|[^:]*\.(ya?ml|json)$", name) for name in names) and names[0][0] != "[":
        return names
    return values.words(value) if value.lstrip().startswith("[") else [value]


def located(given: list[Json], variables: Mapping[str, Any]) -> list[Json]:
    """The entries, with each file as an absolute path."""
    find = partial(local_files.locate, variables=variables)

    def one(entry: Json) -> Json:
        if "chart" not in entry:
            return {**entry, "src": find(entry["src"])} if is_file(entry) else entry
        parts = [find(each) if isinstance(each, str) else each for each in entry["values"]]
        try:
            return {**entry, "values": parts, **({"chart": find(entry["chart"])} if charts.is_local(entry) else {})}
        except PortsideError as error:
            raise PortsideError(f"{error} For a chart in a repository, give repo and version.") from None

    return each(one, given)


def is_file(entry: Json) -> bool:
    return "src" in entry and "://" not in entry["src"]


def read_file(path: str, recursive: bool = False) -> Json:
    """A file or a folder on the controller, as the `definition` or the `kustomization` that a node can apply."""
    with _naming_the_file():
        if folder := kustomize.folder_of(path):
            return {"kustomization": kustomize.pack(folder, local_files.read)}
        found = manifest_files.read(path, recursive, reader=local_files.read)
    with about(path):
        return {"definition": _not_empty(found)}


def read_chart(path: str) -> dict[str, str]:
    with _naming_the_file():
        return packed_files.of_chart(path, local_files.read)


def read_values(path: str) -> Json:
    """A file of values, which means what it does to helm."""
    with _naming_the_file(), about(path):
        return charts.merged_values(documents.read(documents.decode(local_files.read(path, limits.MAX_BYTES))))


@contextmanager
def _naming_the_file() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PortsideError(f"{error.filename}: {error.strerror}.") from None


def left_out(given: list[Json]) -> list[str]:
    """A warning for each folder that has more in it than is applied."""
    names = [entry["src"] for entry in filter(is_file, given)]
    listed = {path for name in names for path in (Path(name), *Path(name).parents)}
    return [warning for name in names for warning in manifest_files.left_out(name, listed=listed)]


def with_objects(given: list[Json]) -> list[Json]:
    """The entries, with each file replaced by its content, as the node does not have the file."""

    def one(entry: Json) -> Json:
        if "chart" in entry:
            parts = [read_values(each) if isinstance(each, str) else each for each in entry["values"]]
            packed = {"files": read_chart(entry["chart"])} if charts.is_local(entry) else {}
            return {**entry, "values": charts.merged_values(parts), **packed}
        return (
            {**{key: entry[key] for key in entry if key != "src"}, **read_file(entry["src"])}
            if is_file(entry)
            else entry
        )

    return each(one, given)


def known_objects(read: list[Json]) -> list[Json]:
    """The objects that the controller knows of the entries that `with_objects` has read."""
    return [
        objects.in_namespace(item, entry["namespace"], api_paths.CLUSTER_WIDE) if "namespace" in entry else item
        for entry in read
        for item in entry.get("definition", [])
    ]


def labels(given: list[Json]) -> list[str]:
    """A name for each entry that is safe to print."""

    def label(entry: Json) -> str:
        if "chart" in entry:
            chart = entry["chart"] if charts.is_local(entry) else entry["chart"].partition("?")[0]
            return " ".join(filter(None, (f"{entry['namespace']}/{entry['release']}, of", chart, entry.get("version"))))
        place = f", in {entry['namespace']}" if "namespace" in entry else ""
        if "src" in entry:
            return (str(entry["src"]) if is_file(entry) else urls.public(entry["src"])) + place
        more = len(entry["definition"]) - 1
        return objects.label(entry["definition"][0]) + (f" and {more} more" if more else "") + place

    return [label(entry) for entry in given]


def _source(text: str) -> str:
    """Check that the text is a file's name, or a URL that can be downloaded."""
    if text.lower().startswith(charts.OCI) or re.search(r"\.(tgz|tar\.gz)$", text):
        raise PortsideError(
            f"{urls.quoted(text)} is a chart. Write it as {{chart: ..., version: ..., namespace: ...}}."
        )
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
