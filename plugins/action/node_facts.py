# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._model.values import Json, dig
from ..plugin_utils import slow_sudo


class ActionModule(ActionBase):
    _supports_async = True

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        return slow_sudo.cured(self, task_vars or {}, lambda: self._read(task_vars))

    def _read(self, task_vars: Json | None) -> Json:
        """The host reads its clock at some time during the call, so its lead on ours is known within bounds."""
        started = time.time()
        result = dict(self._execute_module(task_vars=task_vars, wrap_async=bool(self._task.async_val)))
        if facts := dig(result, "ansible_facts", "k8s_node"):
            facts["clock"] = [facts["time"] - time.time(), facts["time"] - started]
        return result
