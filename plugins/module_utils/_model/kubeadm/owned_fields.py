"""The fields of a document that a setting has set, now or earlier. All its other fields are left as they are."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ..base import values
from ..base.values import Json, dig


def paths(wanted: Json, earlier: Iterable[Sequence[str]] = ()) -> list[list[str]]:
    """The paths that `wanted` sets, and the `earlier` ones. They are lists, which is how JSON stores them."""
    return sorted(map(list, {*(tuple(map(str, path)) for path, _ in values.leaves(wanted)), *map(tuple, earlier)}))


def edits(owned: Iterable[Sequence[str]], source: Json) -> list[tuple[Sequence[str], Any]]:
    """The edits that give each owned path the value that it has in `source`, or remove it."""
    return [(path, dig(source, *path)) for path in owned]


def as_patch(changes: values.Edits) -> Json:
    """The edits as a merge patch, in which null removes a field."""
    patch: Json = {}
    for path, value in changes:
        patch = values.merged(patch, values.nest(tuple(path), value))
    return patch
