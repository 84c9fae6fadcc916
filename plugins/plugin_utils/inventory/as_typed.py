"""What a value's file really says. YAML reads 0123 as 83 and 1.30 as 1.3, and INI has losses of its own."""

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
    """The lines of the files that values came from. A value that has no such line is taken as it is."""

    def __init__(self, loader: DataLoader) -> None:
        self._loader = loader
        self._lines: dict[str, list[str]] = {}

    def number(self, value: float) -> str | None:
        """Its spelling, where the file leaves no doubt about it."""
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
        """Empty for a value from anywhere else."""
        line, column = self._place(value)
        return "" if column else line.strip()

    def _place(self, value: object) -> tuple[str, int | None]:
        if (origin := origins.of(value)) is None:
            return "", None
        path, line, column = origin
        if path not in self._lines:
            self._lines[path] = []
            with suppress(AnsibleError):
                self._lines[path] = str(self._loader.get_text_file_contents(path)).splitlines()
        return "".join(self._lines[path][line - 1 : line]), column


def ini_comment(line: str, value: str) -> str:
    """Under [GROUP:vars], Ansible makes a comment part of the value before it, unless that is quoted."""
    comment = re.search(r"\s[#;](\s.*)?$|\s#.*", value) if line.endswith(value) else None
    return comment[0] if comment else ""


def is_cut_in_ini(line: str, variable: str) -> bool:
    """On a host's line, Ansible stops at an unquoted # and drops an unquoted backslash."""
    return bool(re.search(rf"\s{variable}=(\\[\\\s'\"#]|[^\s'\"\\#])*(#|\\[^\\\s'\"#])", line))
