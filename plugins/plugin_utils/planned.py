"""The base of the actions that work from the plan.

They all send the same module, as Ansible takes half a second to pack each further one.
"""

from __future__ import annotations

import json
from abc import abstractmethod
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._model.errors import PortsideError, message_of
from ..module_utils._model.values import Json
from .inventory import Reader
from .planned_options import Scene


class PlannedAction(ActionBase):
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

    def send(self, scene: Scene, name: str, request: Json) -> Json:
        """Sealed as a whole; see sealing.py. The node's journal has the call under that name."""
        self._logged_name = f"portside.k8s.{name}"
        arguments = {"sealed": json.dumps(request)}
        return dict(self._execute_module("portside.k8s.as_planned", arguments, task_vars=scene.variables))

    def _update_module_args(self, module_name: str, *arguments: Any, **keywords: Any) -> None:
        super()._update_module_args(self._logged_name, *arguments, **keywords)
