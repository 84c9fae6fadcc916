"""The options of the backup modules. Each follows its setting where a task omits it."""

from __future__ import annotations

from typing import Any

from ...module_utils._model.base.errors import PREFIX, about
from ..inventory.reading.as_typed import plain
from ..inventory.reading.reader import Reader
from ..inventory.settings import SETTINGS
from ..runner.action import Action


def value(action: Action, option: str) -> Any:
    """The task's option, or else the setting backup_OPTION: the task's own, or that of the host that it acts on."""
    name = f"backup_{option}"
    if action.args.get(option) is not None:
        with about(option):
            return SETTINGS[name].value(plain(action.args[option]))
    variables = action.variables
    if PREFIX + name not in variables and action.host in variables["groups"]["all"]:
        variables = action.variables_of(action.host)
    return Reader(*action.templating).value(variables, name) if PREFIX + name in variables else SETTINGS[name].default
