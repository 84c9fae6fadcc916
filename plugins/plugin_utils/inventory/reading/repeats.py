"""Find repeated keys and variables in the inventory's sources. Ansible keeps the last, at most with a warning."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from ....module_utils._model.base import documents
from ....module_utils._model.base.errors import PREFIX, about, refuse
from ...runner import origins
from ..layout import CONTROL_PLANE, WORKERS
from .sources import Sources

_STRUCTURE = ("hosts", "children", CONTROL_PLANE, WORKERS)


def check_value(value: object, sources: Sources) -> None:
    """Refuse a value that was typed with a repeated key, at any depth."""
    if isinstance(value, Mapping):
        if place := origins.of(value):
            with about(place.source):
                found = sources.at(value, "mapping")
                refuse(documents.about_repeat(node, key) for node in found for key, _ in documents.repeated_keys(node))
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            check_value(item, sources)


def in_sources(names: Iterable[str], sources: Sources) -> Iterator[str]:
    """A sentence for each repeat in these sources that would lose a setting, a host or a group."""
    for name in sorted(names):
        roots = [root for root in sources.roots(name) if root.id != "scalar"]
        found = _in_yaml(roots) if roots else _in_ini("".join(sources.texts(name)))
        yield from (f"{name}: {sentence}" for sentence in found)


def _in_yaml(roots: list[Any]) -> Iterator[str]:
    mappings = [node for node in documents.nodes(roots) if node.id == "mapping"]
    settings = [value for node in mappings for key, value in node.value if _is_setting(key)]
    # A value from YAML is checked with its setting. One from JSON does not know its place.
    in_json = set(documents.nodes([value for value in settings if value.id != "scalar" and value.flow_style]))
    for node in mappings:
        for key, lost in documents.repeated_keys(node):
            is_needed = any(_is_setting(each) or each.value in _STRUCTURE for each in documents.nodes([key, lost]))
            if is_needed or (node in in_json and key.style == '"'):
                yield documents.about_repeat(node, key)


def _is_setting(node: Any) -> bool:
    return node.id == "scalar" and bool(node.value.startswith(PREFIX))


def _in_ini(text: str) -> Iterator[str]:
    section = ""
    first: dict[tuple[str, str], str] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if line.startswith("["):
            section = line.partition("]")[0]
        elif PREFIX in line and not line.startswith(("#", ";")):
            owner, words = section, [line]
            if not section.endswith(":vars"):
                with suppress(ValueError):
                    owner, *words = shlex.split(line, comments=True)
            for name, value in (pair.groups() for word in words if (pair := re.match(r"(\w+)\s*=\s*(.*)", word))):
                if name.startswith(PREFIX) and first.setdefault((owner, name), value) != value:
                    yield f"line {number} sets {name} again, and only the last would count. Keep one."
                for node in documents.nodes(documents.compose(value) if name.startswith(PREFIX) else []):
                    for key, _ in documents.repeated_keys(node):
                        yield f'line {number} repeats the key "{key.value}", and only the last would count. Keep one.'
