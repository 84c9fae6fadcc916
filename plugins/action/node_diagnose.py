# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from functools import partial
from typing import Any

from ..module_utils._model.base.values import Json
from ..plugin_utils.inventory import inventory, shape
from ..plugin_utils.runner import slow_sudo
from ..plugin_utils.runner.sealing import SealingAction
from ..plugin_utils.support import bundle, wanted


class ActionModule(SealingAction):
    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> dict[str, Any]:
        return slow_sudo.patiently(self, partial(super().run, tmp, task_vars))

    def arguments(self, task_vars: Json) -> Json:
        given = inventory.read_host(task_vars, inventory.Reader(self._templar, self._loader))
        needs = wanted.of(given, shape.CONTROL_PLANE in task_vars["group_names"])
        room = bundle.room_of_each(len(task_vars["ansible_play_hosts_all"]))
        return {**super().arguments(task_vars), "wanted": {**needs, "bundle_bytes": room}}
