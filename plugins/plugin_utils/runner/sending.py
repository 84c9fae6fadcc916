"""The base of the actions that site.yml runs on nodes.

They all send the module as_planned, as Ansible takes half a second to pack each further one.
"""

from __future__ import annotations

import json
from typing import Any

from ansible.plugins.action import ActionBase

from ...module_utils._model.base.values import Json

_SHARED = "portside.k8s.as_planned"


class SendingAction(ActionBase):
    def send(self, name: str, request: Json, task_vars: Json) -> Json:
        """Sealed as a whole; see sealing.py. The node's journal has the call under that name."""
        self._logged_name = f"portside.k8s.{name}"
        arguments: Json = {"sealed": json.dumps(request)}
        is_async = bool(self._task.async_val)
        return dict(self._execute_module(_SHARED, arguments, task_vars=task_vars, wrap_async=is_async))

    def _update_module_args(self, module_name: str, *arguments: Any, **keywords: Any) -> None:
        super()._update_module_args(
            self._logged_name if module_name == _SHARED else module_name, *arguments, **keywords
        )
