"""The parts of --limit, as Ansible's InventoryManager has split them and read their @files."""

from __future__ import annotations

from typing import Any


def parts(manager: Any) -> list[str]:
    return [part for part in manager._subset or [] if part]


def unmatched(manager: Any) -> dict[str, str]:
    """Each part that matches no host and no group, with its name bare of ! and subscripts."""
    found = {}
    for part in parts(manager):
        if part not in manager.hosts and not manager._match_one_pattern(part):
            name = manager._split_subscript(part[1:] if part[0] in "!&" else part)[0]
            is_empty_group = manager._match_list(manager.groups, name) and not manager._enumerate_matches(name)
            if not is_empty_group:
                found[part] = name
    return found
