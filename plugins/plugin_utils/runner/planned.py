"""The base of the actions that work from the plan."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

from ...module_utils._model.base.errors import PortsideError, message_of
from ...module_utils._model.base.values import Json
from ..inventory.inventory import Reader
from ..steps.planned_options import Scene
from .sending import SendingAction


class PlannedAction(SendingAction):
    @abstractmethod
    def act(self, scene: Scene) -> Json:
        """The task's result."""

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        variables = task_vars or {}
        if "k8s_plan" not in variables:
            return {"failed": True, "msg": "there is no plan. Run the role portside.k8s.plan first."}
        host = str(self._task.delegate_to or variables["inventory_hostname"])
        try:
            return self.act(Scene(host, variables, Reader(self._templar, self._loader)))
        except PortsideError as error:
            return {"failed": True, "msg": message_of(error)}
