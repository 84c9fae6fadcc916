"""TOML, which the standard library cannot write, and reads only from Python 3.11.

A node may have Python 3.9, and `containerd config dump` prints only TOML. Dates, which containerd has no use for, fail.
"""

from __future__ import annotations

import json
import re
from typing import Any

from .errors import PortsideError
from .values import Json, leaves

_BLANK = r"(?:\s|#.*)*"
_ESCAPES = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r", '"': '"', "\\": "\\"}
_ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|U([0-9A-Fa-f]{8})|[ \t]*\n\s*|(.))")
_STRINGS = (
    (r'"""\n?((?:[^"\\]|\\[\s\S]|"(?!""(?!")))*)"""', True),
    (r"'''\n?([\s\S]*?)'''(?!')", False),
    (r'"((?:[^"\\\n]|\\.)*)"', True),
    (r"'([^'\n]*)'", False),
)


def read(text: str) -> Json:
    return _Reader(text.removeprefix("\ufeff").replace("\r\n", "\n")).document()


def write(document: Json) -> str:
    """A document as TOML. Values are written by json.dumps, as JSON's strings, numbers and booleans are valid TOML."""
    tables: dict[tuple[str, ...], list[str]] = {(): []}
    for path, value in leaves(document):
        tables.setdefault(path[:-1], []).append(f"{_key(path[-1])} = {_value(value, path)}\n")
    return "".join(
        (f"\n[{dotted(table)}]\n" if table else "") + "".join(lines) for table, lines in sorted(tables.items())
    )


def dotted(path: tuple[str, ...]) -> str:
    """A path as a TOML key, with quotes where they are needed."""
    return ".".join(map(_key, path))


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name, ())


def _value(value: object, path: tuple[str, ...]) -> str:
    if value is None:
        raise PortsideError(f"{dotted(path)} has no value, which TOML cannot express. Remove it.")
    if isinstance(value, list):
        return f"[{', '.join(_value(item, path) for item in value)}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(key)} = {_value(item, path)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.place = text, 0

    def document(self) -> Json:
        root: Json = {}
        table = root
        while self.take(_BLANK) and self.place < len(self.text):
            if self.take(r"\[\["):
                *parents, name = self.key()
                self.expect(r"\]\]")
                listed = self.table(root, parents).setdefault(name, [])
                if not isinstance(listed, list):
                    raise self.error()
                listed.append(table := {})
            elif self.take(r"\["):
                table = self.table(root, self.key())
                self.expect(r"\]")
            else:
                self.pair(table)
            self.expect(r"[ \t]*(#.*)?(\n|\Z)")
        return root

    def table(self, table: Json, path: list[str]) -> Json:
        for name in path:
            inner = table.setdefault(name, {})
            table = inner[-1] if isinstance(inner, list) and inner else inner
            if not isinstance(table, dict):
                raise self.error()
        return table

    def pair(self, table: Json) -> None:
        *parents, name = self.key()
        self.expect(r"=[ \t]*")
        if name in (parent := self.table(table, parents)):
            raise self.error()
        parent[name] = self.value()

    def key(self) -> list[str]:
        parts: list[str] = []
        while not parts or self.take(r"\."):
            self.take(r"[ \t]*")
            quoted = self.string()
            parts.append(self.expect(r"[A-Za-z0-9_-]+")[0] if quoted is None else quoted)
            self.take(r"[ \t]*")
        return parts

    def value(self) -> Any:
        if (text := self.string()) is not None:
            return text
        if self.take(r"\["):
            items = []
            while self.take(_BLANK) and not self.take(r"\]"):
                items.append(self.value())
                self.take(_BLANK)
                self.expect(r",|(?=\])")
            return items
        if self.take(r"\{"):
            table: Json = {}
            while self.take(_BLANK) and not self.take(r"\}"):
                self.pair(table)
                self.take(_BLANK)
                self.expect(r",|(?=\})")
            return table
        word = self.expect(r"[\w.+-]+")[0]
        if word in ("true", "false"):
            return word == "true"
        try:
            return int(word, 0) if re.fullmatch(r"[+-]?[0-9_]+|0[xob]\w+", word) else float(word)
        except ValueError:
            raise self.error() from None

    def string(self) -> str | None:
        for pattern, has_escapes in _STRINGS:
            if found := self.take(pattern):
                return _ESCAPE.sub(self.unescaped, found[1]) if has_escapes else found[1]
        return None

    def unescaped(self, escape: re.Match[str]) -> str:
        if code := escape[1] or escape[2]:
            return chr(min(int(code, 16), 0x10FFFF))
        if escape[3] and escape[3] not in _ESCAPES:
            raise self.error()
        return _ESCAPES.get(escape[3], "")

    def take(self, pattern: str) -> re.Match[str] | None:
        """Move past the pattern if it matches here."""
        if found := re.compile(pattern).match(self.text, self.place):
            self.place = found.end()
        return found

    def expect(self, pattern: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        raise self.error()

    def error(self) -> PortsideError:
        line = self.text.count("\n", 0, self.place) + 1
        return PortsideError(f"line {line} is not TOML that containerd can use. Correct it.")
