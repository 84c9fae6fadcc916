"""A chart repository's index.yaml. One may have tens of megabytes, so it is read as a stream."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO

from ..base import documents
from ..base.errors import PortsideError, suggestion
from . import charts

MAX_BYTES = 256 * 2**20
_VERSIONS_SHOWN = 5


def find(index: IO[bytes], name: str, version: str) -> tuple[str, str]:
    """The URL of that version of the chart, which may be relative, and its SHA-256, which may be empty."""
    names: set[str] = set()
    versions = []
    for fields in _versions_of(index, name, names):
        versions.append(fields.get("version", ""))
        if charts.is_same_version(versions[-1], version) and "urls" in fields:
            return fields["urls"], fields.get("digest", "").removeprefix("sha256:").lower()
    if not versions:
        raise PortsideError(f"it has no chart {name}.{suggestion(name, names)}")
    raise PortsideError(f"it has no version {version} of {name}. It lists {', '.join(versions[:_VERSIONS_SHOWN])}.")


def _versions_of(index: IO[bytes], name: str, names: set[str]) -> Iterator[dict[str, str]]:
    """The fields of each version of the chart, with the first value of each. `names` gets the name of every chart."""
    place = None
    fields: dict[str, str] = {}
    for path, value in documents.stream(index):
        if len(path) < 4 or path[0] != "entries":
            continue
        names.add(str(path[1]))
        if fields and path[:3] != place:
            yield fields
            fields = {}
        if path[1] == name:
            place = path[:3]
            fields.setdefault(str(path[3]), value)
    if fields:
        yield fields
