# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import time

from ..module_utils._model.base.values import Json, dig
from ..plugin_utils.runner import slow_sudo
from ..plugin_utils.steps import payload, site
from ..plugin_utils.steps.node_action import NodeAction

# Ansible loads this file before it forks for the first task. What is imported now, no later task has to compile.
payload.source(site.SHARED)


class ActionModule(NodeAction):
    def act(self) -> Json:
        return slow_sudo.cured(self, self._read)

    def _read(self) -> Json:
        """The host reads its clock at some time during the call, so its lead on ours is known within bounds."""
        started = time.time()
        result = super().act()
        if facts := dig(result, "ansible_facts", "k8s_node"):
            facts["clock"] = [facts["time"] - time.time(), facts["time"] - started]
        return result
