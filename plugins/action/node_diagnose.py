# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._model.base.values import Json
from ..plugin_utils.inventory import effective, inventory, layout
from ..plugin_utils.runner import slow_sudo
from ..plugin_utils.steps.node_action import NodeAction
from ..plugin_utils.support import bundle


class ActionModule(NodeAction):
    def act(self) -> Json:
        return slow_sudo.patiently(self, super().act)

    def arguments(self) -> Json:
        given = inventory.read_host(self.variables, inventory.Reader(*self.templating))
        needs = effective.diagnose_options(given, layout.CONTROL_PLANE in self.variables["group_names"])
        room = bundle.bytes_per_node(len(self.variables["ansible_play_hosts_all"]))
        return {**super().arguments(), "wanted": {**needs, "bundle_bytes": room}}
