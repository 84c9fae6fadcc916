"""Parts of --limit that match nothing. Ansible only warns of them, and after a ! the run then takes every host."""

from __future__ import annotations

from typing import Any

from ...module_utils._model.base.errors import suggestion
from ..inventory.problems import Problems


def check(written: object, manager: Any, problems: Problems) -> None:
    """`manager` is Ansible's InventoryManager, which has split the limit and read its @files."""
    parts = [part for part in manager._subset or [] if part]
    if written is not None and not parts:
        problems.add(f'--limit "{written}" names no host, so Ansible would take them all. Name one, or drop --limit.')
    for part in parts:
        if part in manager.hosts or manager._match_one_pattern(part):
            continue
        pattern = manager._split_subscript(part[1:] if part[0] in "!&" else part)[0]
        is_empty_group = manager._match_list(manager.groups, pattern) and not manager._enumerate_matches(pattern)
        if not is_empty_group:
            hint = suggestion(pattern, {*manager.hosts, *manager.groups} - {pattern})
            problems.add(f'--limit: "{part}" matches no host of the inventory. Correct it, or leave it out.{hint}')
