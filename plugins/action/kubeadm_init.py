# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from ..module_utils._model.base import values
from ..module_utils._model.base.errors import PortsideError, about
from ..module_utils._model.base.values import Json
from ..module_utils._model.control_plane import pod_files
from ..plugin_utils.inventory import local_files, variables
from ..plugin_utils.runner.sealing import SealingAction


class ActionModule(SealingAction):
    def arguments(self, task_vars: Json) -> Json:
        """A file on the controller travels as its content."""
        arguments = super().arguments(task_vars)
        entries = values.option(variables.plain(arguments), "control_plane_files", pod_files.supplied)
        if entries is None:
            return arguments
        with about("control_plane_files"):
            return {**arguments, "control_plane_files": local_files.with_content(entries, self._find)}

    def _find(self, name: str) -> str:
        try:
            return str(ActionBase._find_needle(self, "files", name))
        except AnsibleError:
            raise PortsideError(f"there is no file {name} on the controller.") from None
