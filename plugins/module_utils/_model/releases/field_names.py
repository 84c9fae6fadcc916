"""The field names of kubeadm's documents, because kubeadm calls a field unknown but never gives the right spelling."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator

from ..base.values import Json
from .field_table import FIELDS

KINDS = [place for place in FIELDS if "." not in place]
_SURE, _LIKELY = 0.9, 0.7


def misspelt(kind: str, body: Json) -> list[str]:
    """One sentence for each sure mistake. Other unknown keys are left to kubeadm, as a later version may have them."""
    found = _unknown_keys(body, kind, "", "")
    return [f'{kind}: unknown field "{path}". Did you mean {meant}?' for _, path, meant in found if meant]


def unknown(kind: str, body: object) -> Iterator[tuple[str, str]]:
    """The path of each key that is not listed, and what to do about it."""
    for key, path, _ in _unknown_keys(body, kind, "", ""):
        if "." in key:
            yield path, "Write each part of a path as a mapping of its own."
        else:
            guess = _guess(kind, path)
            yield path, f"Did you mean {guess}?" if guess else "Remove it."


def with_suggestions(message: str) -> str:
    """kubeadm's error, with "Did you mean" added to each line that reports unknown fields."""

    def extend(line: re.Match[str]) -> str:
        guesses = [_guess(line[1], path) for path in re.findall(r'unknown field "([^"]*)"', line[0])]
        hints = "".join(f" Did you mean {guess}?" for guess in guesses if guess)
        return f"{line[0]}.{hints}" if hints else line[0]

    return re.sub(r'Kind:"(\w+)".*', extend, message)


def _unknown_keys(value: object, place: str, written: str, meant: str) -> Iterator[tuple[str, str, str | None]]:
    """Each key that is not listed, its path as written, and the right path where it is surely a misspelling."""
    if isinstance(value, list):
        for index, entry in enumerate(value):
            yield from _unknown_keys(entry, place, f"{written}[{index}]", f"{meant}[{index}]")
    elif isinstance(value, dict) and place in FIELDS:
        dot = "." if written else ""
        for key, inner in value.items():
            name = key if key in FIELDS[place] else _nearest(str(key), place, _SURE)
            path, right = f"{written}{dot}{key}", name and f"{meant}{dot}{name}"
            if key not in FIELDS[place]:
                yield str(key), path, right
            if right:
                yield from _unknown_keys(inner, f"{place}.{name}", path, right)


def _guess(kind: str, path: str) -> str | None:
    """The path that was probably meant, if any."""
    parent, dot, key = path.rpartition(".")
    place = kind + dot + re.sub(r"\[[0-9]+\]", "", parent)
    if place not in FIELDS or key in FIELDS[place]:
        return None
    # A real name in the wrong place explains more than a loose likeness does.
    elsewhere = None if _nearest(key, place, _SURE) else _elsewhere(kind, key)
    name = _nearest(key, place, _LIKELY)
    return elsewhere or (name and f"{parent}{dot}{name}")


def _elsewhere(kind: str, key: str) -> str | None:
    """Where a field of that name belongs, in this kind of document or else in another."""
    paths = [f"{place}.{name}" for place, names in FIELDS.items() for name in names if _plain(name) == _plain(key)]
    paths = [path for path in paths if ".valueFrom." not in path]  # its words are too common to point there
    own = [path.removeprefix(f"{kind}.") for path in paths if path.startswith(f"{kind}.")]
    found = own or ["{1} in {0}".format(*path.split(".", 1)) for path in paths]
    return " or ".join(found) if 0 < len(found) <= 4 else None


def _nearest(key: str, place: str, cutoff: float) -> str | None:
    known = {_plain(name): name for name in FIELDS[place]}
    close = difflib.get_close_matches(_plain(key), list(known), n=1, cutoff=cutoff)
    return known[close[0]] if close else None


def _plain(name: str) -> str:
    return re.sub("[_-]", "", name).lower()
