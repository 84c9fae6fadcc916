"""A templar that has other filters than Ansible's own."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ansible.template import Templar


def with_filters(templar: Templar, variables: dict[str, Any], filters: Mapping[str, Callable[..., Any]]) -> Templar:
    """A copy for these variables, in which these functions stand in for Ansible's filters of the same names."""
    copy = templar.copy_with_new_env(available_variables=variables)
    for name, function in filters.items():
        for spelling in (name, f"ansible.builtin.{name}"):
            copy._engine.environment.filters[spelling] = function
    return copy
