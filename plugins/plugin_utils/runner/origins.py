"""Where a value was written. Ansible tags each value with its file and line."""

from __future__ import annotations

from typing import NamedTuple

from ansible import context
from ansible._internal._datatag._tags import Origin

COMMAND_LINE = "-e"


class Place(NamedTuple):
    # A file's path, or COMMAND_LINE.
    source: str
    # JSON gives no line, and INI no column. Both count from 1.
    line: int | None
    column: int | None


def of(value: object) -> Place | None:
    """None for a value that was computed, and for true, false and null, which Python cannot tag."""
    origin = Origin.get_tag(value)
    if origin and (source := origin.path or ("'-e'" in (origin.description or "") and COMMAND_LINE)):
        return Place(source, origin.line_num, origin.col_num)
    return None


def command_line() -> list[str]:
    """The text of each -e that is YAML or JSON."""
    return [text for text in context.CLIARGS.get("extra_vars", ()) if text.startswith(("{", "["))]
