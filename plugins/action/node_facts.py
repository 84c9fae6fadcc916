# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..module_utils._model.base.errors import PREFIX, PortsideError
from ..module_utils._model.base.values import Json, dig
from ..plugin_utils.inventory.reading.reader import Reader
from ..plugin_utils.runner import slow_sudo
from ..plugin_utils.steps import payload, site
from ..plugin_utils.steps.node_action import NodeAction

# Ansible loads this file before it forks for the first task. What is read now, no later task has to read.
payload.source()
for _name in site.BY_MODULE.keys() - {"artifacts"}:  # that one runs on the controller
    payload.module(_name)
_FROM_SETTINGS: dict[str, tuple[str, Callable[[Any], object]]] = {
    "kernel_modules": ("kernel_modules", list),
    "sysctls": ("sysctls", list),
    "ingress_vip": ("ingress_vip", lambda address: address or None),
    "node_labels": ("ingress_node_selector", list),
    "etcd_folder": ("cluster_config", lambda document: dig(document, "etcd", "local", "dataDir")),
}


class ActionModule(NodeAction):
    def act(self) -> Json:
        return slow_sudo.cured(self, self._read)

    def arguments(self) -> Json:
        """For the roles, it adds what the host's settings ask about. The plan reports a setting that is wrong."""
        given, reader = super().arguments(), Reader(*self.templating)
        for option, (name, take) in _FROM_SETTINGS.items():
            with suppress(PortsideError):
                if self.part and PREFIX + name in self.variables:
                    given[option] = take(reader.value(self.variables, name) or {})
        return given

    def _read(self) -> Json:
        """The host reads its clock at some time during the call, so its lead on ours is known within bounds."""
        started = time.time()
        result = super().act()
        if facts := dig(result, "ansible_facts", "k8s_node"):
            facts["clock"] = [facts["time"] - time.time(), facts["time"] - started]
        return result
