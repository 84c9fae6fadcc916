# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._model.values import Json, dig


class ActionModule(ActionBase):
    _supports_async = True

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> dict[str, Any]:
        """The host reads its clock at some time during the call, so its lead on ours is known within bounds."""
        super().run(tmp, task_vars)
        started = time.time()
        result = dict(self._execute_module(task_vars=task_vars, wrap_async=bool(self._task.async_val)))
        if facts := dig(result, "ansible_facts", "k8s_node"):
            facts["clock"] = [facts["time"] - time.time(), facts["time"] - started]
        return result
