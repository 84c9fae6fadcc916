"""Where a value was written. Ansible tags each value with its file and line."""

from __future__ import annotations

from ansible._internal._datatag._tags import Origin


def of(value: object) -> tuple[str, int, int | None] | None:
    """The file, the line and, in YAML, the column. None for a value that was computed."""
    origin = Origin.get_tag(value)
    return (origin.path, origin.line_num, origin.col_num) if origin and origin.path and origin.line_num else None
