"""The format numbers of stored records, and the way from each format to the next."""

from __future__ import annotations

from collections.abc import Callable

from .errors import PortsideError
from .values import Json

# A kind of record is named by its file or its ConfigMap, like "proxy.json" or "portside-add-ons". Its first function
# turns format 1 into format 2, and so on. A kind that is not listed has format 1.
MIGRATIONS: dict[str, list[Callable[[Json], Json]]] = {}


def number(kind: str) -> int:
    """The format that this release writes."""
    return len(MIGRATIONS.get(kind, [])) + 1


def stamped(kind: str, record: Json) -> Json:
    """The record as it is stored."""
    return {**record, "format": number(kind)}


def read(kind: str, stored: Json, place: object) -> Json:
    """A stored record in this release's format, without its number. `place` names it in the refusal of a later one."""
    record = dict(stored)
    if (found := record.pop("format", 1)) not in range(1, number(kind) + 1):
        raise PortsideError(f"{place} has format {found}, from a later release of portside.k8s. Use that release.")
    for migrate in MIGRATIONS.get(kind, [])[int(found) - 1 :]:
        record = migrate(record)
    return record
