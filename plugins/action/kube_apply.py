# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._host.kube import manifest_files
from ..module_utils._model.base import values
from ..module_utils._model.base.errors import PortsideError
from ..module_utils._model.base.values import Json
from ..plugin_utils.inventory import manifests
from ..plugin_utils.runner import output
from ..plugin_utils.steps.node_action import NodeAction


class ActionModule(NodeAction):
    def arguments(self) -> Json:
        """The task's arguments, with a `src` on the controller read."""
        arguments = super().arguments()
        source = values.option(arguments, "src", values.text)
        remote = values.option(arguments, "remote_src", values.boolean)
        if not source or "://" in source or remote or arguments.get("definition") is not None:
            return arguments
        try:
            path = self.find_file(source)
        except PortsideError:
            return arguments
        recursive = values.option(arguments, "recursive", values.boolean)
        for warning in manifest_files.left_out(path, bool(recursive)):
            output.warn(warning)
        read = manifests.read_file(path, bool(recursive))
        if "definition" in read:
            del arguments["src"]
        return {**arguments, **read}
