"""Recover a value as it was typed in its file. YAML reads 0123 as 83 and 1.30 as 1.3, and INI cuts text at #."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import yaml
from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader

from ..runner import origins

_NUMBER = re.compile(r"(?<![\w.#])[-+]?\.?[0-9](?:[\w.+-]|:(?=[0-9]))*(?:#\S*)?")
_SEARCHED = 10_000


class Sources:
    """Finds the line that a value was read from. A computed value has none, and is taken as it is."""

    def __init__(self, loader: DataLoader) -> None:
        self._loader = loader
        self._lines: dict[str, list[str]] = {}

    def number(self, value: float) -> str | None:
        """The number as it is spelt in its file. None if it has no line, or if the line has several spellings."""
        line, column = self._place(value)
        load: Callable[[str], Any]
        if column:
            found = _NUMBER.match(line, column - 1)
            tokens, load = [found[0]] if found else [], yaml.safe_load
        else:
            tokens, load = _NUMBER.findall(line[:_SEARCHED]), ast.literal_eval
        spellings = set()
        for token in tokens:
            with suppress(ValueError, SyntaxError, yaml.YAMLError):
                loaded = value if token == str(value) else load(token)
                if loaded == value and isinstance(loaded, float) == isinstance(value, float):
                    spellings.add(token)
        return spellings.pop() if len(spellings) == 1 else None

    def ini_line(self, value: object) -> str:
        """The line of an INI file that the value came from. Empty for a value from anywhere else."""
        line, column = self._place(value)
        return "" if column else line.strip()

    def _place(self, value: object) -> tuple[str, int | None]:
        """The value's line and column. INI gives no column."""
        if (origin := origins.of(value)) is None:
            return "", None
        path, line, column = origin
        if path not in self._lines:
            self._lines[path] = []
            with suppress(AnsibleError):
                self._lines[path] = str(self._loader.get_text_file_contents(path)).splitlines()
        return "".join(self._lines[path][line - 1 : line]), column


def ini_comment(line: str, value: str) -> str:
    """The comment at the end of a value, or "". Under [GROUP:vars], Ansible makes it part of an unquoted value."""
    comment = re.search(r"\s[#;](\s.*)?$|\s#.*", value) if line.endswith(value) else None
    return comment[0] if comment else ""


def is_cut_in_ini(line: str, variable: str) -> bool:
    """Whether Ansible has lost part of a value on a host's line: it stops at an unquoted # and drops a backslash."""
    return bool(re.search(rf"\s{variable}=(\\[\\\s'\"#]|[^\s'\"\\#])*(#|\\[^\\\s'\"#])", line))
