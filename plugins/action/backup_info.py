# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from pathlib import Path

from ..module_utils._host import backup_file
from ..module_utils._model.errors import PortsideError
from ..module_utils._model.values import Json
from ..plugin_utils.controller import ControllerAction


class ActionModule(ControllerAction):
    def act(self, task_vars: Json) -> Json:
        path = Path(self.options({"src": {"type": "path", "required": True}})["src"]).absolute()
        if not path.is_file():
            raise PortsideError(f"there is no file {path} on the controller. Name an archive that backup.yml wrote.")
        description = backup_file.verify(path)
        return {"path": str(path), "backup": {key: value for key, value in description.items() if key != "checksums"}}
