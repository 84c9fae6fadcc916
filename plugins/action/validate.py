# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from pathlib import Path

from ansible.utils.display import Display

from ..module_utils._model.errors import PortsideError
from ..module_utils._model.values import Json, pretty
from ..plugin_utils import effective
from ..plugin_utils.controller import ControllerAction


class ActionModule(ControllerAction):
    def act(self, task_vars: Json) -> Json:
        options = self.options({"confirm": {"type": "str"}})
        inventory = self.read_inventory(task_vars)
        for warning in effective.check(inventory):
            Display().warning(warning)
        if options["confirm"] and not inventory.cluster["confirm"]:
            raise PortsideError(f"{options['confirm']} To go ahead, add -e portside_confirm=true.")
        settings = effective.shown(inventory)
        if output := inventory.cluster["validate_output"]:
            Path(output).expanduser().write_text(pretty(settings))
        return {"settings": settings}
