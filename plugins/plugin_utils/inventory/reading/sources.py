"""Find the text that a value was read from: in a file, or after -e. A computed value has none."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import yaml
from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader

from ....module_utils._model.base import documents, scalars
from ...runner import origins

_NUMBER = re.compile(r"(?<![\w.#])[-+]?\.?[0-9](?:[\w.+-]|:(?=[0-9]))*(?:#\S*)?")
_TIME = r"[0-9]{4}-[0-9-]+(?:[Tt]|[ \t]+)[0-9]+:[0-9:.]+(?:[ \t]*(?:Z|[-+][0-9:]+))?"
# A value's place is that of its anchor or its tag, if it has one.
_IN_YAML = re.compile(rf"(?:[&!]\S*\s+)*({_TIME}|{_NUMBER.pattern})")
_SEARCHED = 10_000


class Sources:
    """Reads each source once, and parses it only if a line does not answer the question."""

    def __init__(self, loader: DataLoader) -> None:
        self._loader = loader
        self.texts, self.roots = cache(self._texts), cache(self._roots)
        self._lines, self._nodes, self._fractions = cache(self._split), cache(self._index), cache(self._fractions_in)

    def spelling(self, value: object) -> str | None:
        """A number or a date as it was typed. None if it has no source, or if that has several spellings of it."""
        if not (place := origins.of(value)):
            return None
        if place.line is None:
            found = self._fractions(place.source).get(value, set()) if isinstance(value, float) else set()
            return next(iter(found)) if len(found) == 1 and found != {str(value)} else None
        lines = [line for each in self._lines(place.source) for line in each[place.line - 1 : place.line]]
        load: Callable[[str], Any]
        if place.column:
            tokens = [match[1] for line in lines if (match := _IN_YAML.match(line, place.column - 1))]
            load = yaml.safe_load
        else:
            tokens, load = _NUMBER.findall("".join(lines)[:_SEARCHED]), ast.literal_eval
        spellings = set()
        for token in tokens:
            with suppress(ValueError, SyntaxError, yaml.YAMLError):
                loaded = value if token == str(value) else load(token)
                if loaded == value and isinstance(loaded, float) == isinstance(value, float):
                    spellings.add(token)
        return spellings.pop() if len(spellings) == 1 else None

    def unquoted(self, holder: object, key: object) -> Iterator[str]:
        """The text of a mapping's or a list's entry, if it has no quotes. For a template, that is the template."""
        if isinstance(holder, Mapping):
            found = [value for _, value in self._pairs(holder, key)]
        else:
            found = [each for node in self.at(holder, "sequence") for each in node.value[key:][:1]]
        return (node.value for node in found if node.tag == documents.UNQUOTED)

    def unquoted_keys(self, holder: object, key: object) -> Iterator[str]:
        """The text of that key of a mapping, if it has no quotes."""
        return (name.value for name, _ in self._pairs(holder, key) if name.tag == documents.UNQUOTED)

    def at(self, value: object, kind: str) -> list[Any]:
        """The YAML nodes of that kind which start where the value does. Each -e may have one."""
        place = origins.of(value)
        return self._nodes(place.source).get((place.line, place.column, kind), []) if place and place.column else []

    def ini_line(self, value: object) -> str:
        """The line of an INI file that the value came from. Empty for a value from anywhere else."""
        place = origins.of(value)
        if not place or place.column or not place.line:
            return ""
        return "".join(line for each in self._lines(place.source) for line in each[place.line - 1 : place.line]).strip()

    def _pairs(self, holder: object, key: object) -> list[Any]:
        """The nodes of a key and its value. A key knows its place, wherever a merge or a filter has put it."""
        if not isinstance(key, bool):
            return self.at(key, "pair")
        pairs = (pair for node in self.at(holder, "mapping") for pair in node.value)
        return [pair for pair in pairs if scalars.BOOLEANS.get(str(pair[0].value)) is key]

    def _texts(self, source: str) -> list[str]:
        with suppress(AnsibleError):
            is_file = source != origins.COMMAND_LINE
            return [str(self._loader.get_text_file_contents(source))] if is_file else origins.command_line()
        return []

    def _split(self, source: str) -> list[list[str]]:
        return [re.split("\r\n|[\r\n\x85\u2028\u2029]", text.removeprefix("\ufeff")) for text in self.texts(source)]

    def _roots(self, source: str) -> list[Any]:
        return [root for text in self.texts(source) for root in documents.compose(text)]

    def _index(self, source: str) -> dict[Any, list[Any]]:
        found = defaultdict(list)
        for node in documents.nodes(self.roots(source)):
            if node.id != "scalar":
                found[node.start_mark.line + 1, node.start_mark.column + 1, node.id].append(node)
            if node.id == "mapping":
                for key, value in node.value:
                    found[key.start_mark.line + 1, key.start_mark.column + 1, "pair"].append((key, value))
        return found

    def _fractions_in(self, source: str) -> dict[Any, set[str]]:
        """The spellings of each number with a fraction in a JSON text."""
        found = defaultdict(set)
        for token in re.findall(r"-?[0-9]+(?=[.eE])(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?", " ".join(self.texts(source))):
            found[float(token)].add(token)
        return found
