# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import time
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._model.base.values import Json, dig
from ..modules import node_facts
from ..plugin_utils.inventory import variables
from ..plugin_utils.runner import slow_sudo
from ..plugin_utils.runner.sending import SendingAction


class ActionModule(SendingAction):
    _supports_async = True

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        options = variables.plain(ActionBase.validate_argument_spec(self, node_facts.OPTIONS)[1])
        return slow_sudo.cured(self, task_vars or {}, lambda: self._read(options, task_vars or {}))

    def _read(self, options: Json, task_vars: Json) -> Json:
        """The host reads its clock at some time during the call, so its lead on ours is known within bounds."""
        started = time.time()
        result = self.send("node_facts", {"call": {"module": "node_facts", "options": options}}, task_vars)
        if facts := dig(result, "ansible_facts", "k8s_node"):
            facts["clock"] = [facts["time"] - time.time(), facts["time"] - started]
        return result
