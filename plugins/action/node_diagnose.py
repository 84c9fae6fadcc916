# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._model.base.values import Json
from ..plugin_utils.inventory import effective, fetching, layout
from ..plugin_utils.inventory.reading.reader import Reader, read_host
from ..plugin_utils.runner import slow_sudo
from ..plugin_utils.steps.node_action import NodeAction
from ..plugin_utils.support import bundle


class ActionModule(NodeAction):
    def act(self) -> Json:
        return slow_sudo.patiently(self, super().act)

    def arguments(self) -> Json:
        is_control_plane = layout.CONTROL_PLANE in self.variables["group_names"]
        given = read_host(self.variables, Reader(*self.templating), is_control_plane)
        needs = effective.diagnose_options(given, is_control_plane)
        room = bundle.bytes_per_node(len(self.variables["ansible_play_hosts_all"]))
        needs.update(bundle_bytes=room, undecided_policies=fetching.undecided_policies(given))
        return {**super().arguments(), "wanted": needs}
