# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._model.base.errors import PortsideError
from ..module_utils._model.base.values import Json
from ..plugin_utils.inventory import local_files
from ..plugin_utils.runner import sealing
from ..plugin_utils.runner.transfer import TransferAction


class ActionModule(TransferAction):
    def act(self, task_vars: Json, remote: str) -> Json:
        arguments = dict(self._task.args)
        if arguments.get("src"):
            path = local_files.expanded(str(arguments["src"])).absolute()
            if not path.is_file():
                raise PortsideError(f"src: there is no file {path} on the controller.")
            if not self._task.check_mode:
                self._connection.put_file(str(path), remote)
            arguments["src"] = remote
        return dict(self._execute_module(module_args=sealing.sealed(arguments), task_vars=task_vars))
