"""The base of the actions that run on the controller alone."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._model.errors import PortsideError, message_of
from ..module_utils._model.values import Json
from . import inventory


class ControllerAction(ActionBase):
    _requires_connection = False

    @abstractmethod
    def act(self, task_vars: Json) -> Json:
        """The task's result."""

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        try:
            return {"changed": False, **self.act(task_vars or {})}
        except (PortsideError, OSError) as error:
            return {"failed": True, "msg": message_of(error)}

    def options(self, argument_spec: Json, **constraints: Any) -> Json:
        return dict(ActionBase.validate_argument_spec(self, argument_spec, **constraints)[1])

    def read_inventory(self, task_vars: Json) -> inventory.Inventory:
        """hostvars lacks the variables of plays and roles, so ask for each host's as this task would see them."""
        manager = self._task.get_variable_manager()

        def variables_of(name: str) -> Json:
            host = manager._inventory.get_host(name)
            return dict(manager.get_vars(play=self._task.get_play(), host=host, task=self._task))

        return inventory.read(task_vars["groups"], variables_of, self._templar)
