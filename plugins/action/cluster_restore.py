# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from collections.abc import Sequence

from ..module_utils._model.base.errors import PortsideError
from ..module_utils._model.base.values import Json
from ..plugin_utils.backup import age, options
from ..plugin_utils.inventory import local_files
from ..plugin_utils.steps.node_action import NodeAction


class ActionModule(NodeAction):
    _supports_async = False

    def send(self, arguments: Json, pull: Sequence[str] = ()) -> Json:
        """Run the module with a copy of the archive, which is too large and too secret for its options."""
        arguments = {name: value for name, value in arguments.items() if name != "identity"}
        if not arguments.get("src"):
            return super().send(arguments, pull)
        path = local_files.expanded(str(arguments["src"])).absolute()
        if not path.is_file():
            raise PortsideError(f"src: there is no file {path} on the controller.")
        with self.remote_file("backup.tar.gz") as remote:
            if not self.check_mode and age.is_encrypted(path):
                with age.opened(path, options.value(self, "identity"), self.variables) as plain:
                    self.write_remote(plain, remote)
            elif not self.check_mode:
                self.put_file(path, remote)
            return super().send({**arguments, "src": remote}, pull)
