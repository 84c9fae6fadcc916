"""The secrets among the settings that were read. The file has a variable in the place of each."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._model.base import masking


@dataclass(frozen=True)
class Secret:
    value: Any = field(repr=False)
    # What to call its variable, and where the user finds the value.
    name: str = field(compare=False)
    place: str = field(compare=False)


def marked(value: Any, setting: str, place: str) -> Any:
    """A copy of a setting's value, with a Secret wherever our output would mask something."""

    def mark(inner: Any, masked: Any, name: str) -> Any:
        if inner == masked:
            return inner
        if isinstance(inner, dict) and isinstance(masked, dict) and list(inner) == list(masked):
            # A flag or a variable, as {name, value}, is known by its name.
            own = {"value": str(inner["name"])} if "name" in inner else {}
            return {key: mark(inner[key], masked[key], own.get(key) or str(key)) for key in inner}
        if isinstance(inner, list) and isinstance(masked, list):
            return [mark(*pair, name) for pair in zip(inner, masked)]
        return Secret(inner, re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_"), f"{name} in {place}")

    return mark(value, masking.tree(value), setting)


class Vault:
    """Gives each distinct secret the name of a variable."""

    def __init__(self) -> None:
        self.secrets: dict[str, Secret] = {}

    def variable(self, secret: Secret) -> str:
        name, number = f"vault_{secret.name}", 1
        while self.secrets.setdefault(name, secret) != secret:
            number += 1
            name = f"vault_{secret.name}_{number}"
        return name
