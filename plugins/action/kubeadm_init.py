# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._model.base import values
from ..module_utils._model.base.errors import about
from ..module_utils._model.base.values import Json
from ..module_utils._model.control_plane import pod_files
from ..plugin_utils.inventory import local_files
from ..plugin_utils.steps.node_action import NodeAction


class ActionModule(NodeAction):
    def arguments(self) -> Json:
        """The task's arguments, with each `src` in control_plane_files replaced by its content."""
        arguments = super().arguments()
        entries = values.option(arguments, "control_plane_files", pod_files.supplied)
        if entries is None:
            return arguments
        with about("control_plane_files"):
            return {**arguments, "control_plane_files": local_files.with_content(entries, self.find_file)}
