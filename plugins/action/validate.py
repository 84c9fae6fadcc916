# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ansible.utils.display import Display

from ..module_utils._model import masking
from ..module_utils._model.errors import PortsideError
from ..module_utils._model.values import Json, pretty
from ..plugin_utils import local_files, report
from ..plugin_utils.controller import ControllerAction

OPTIONS: Json = {"confirm": {"type": "str"}, "per_host": {"type": "bool", "default": True}}


class ActionModule(ControllerAction):
    def act(self, task_vars: Json) -> Json:
        options = self.options(OPTIONS)
        inventory = self.read_inventory(task_vars)
        for warning in inventory.problems.warnings.lines():
            Display().warning(masking.text(warning))
        inventory.problems.raise_any()
        if options["confirm"] and not inventory.cluster["confirm"]:
            raise PortsideError(f"{options['confirm']} To go ahead, add -e portside_confirm=true.")
        if output := inventory.cluster["validate_output"]:
            try:
                local_files.expanded(output).write_text(pretty(report.complete(inventory)))
            except OSError as error:
                raise PortsideError(f"portside_validate_output: {output}: {error.strerror}. Choose another.") from None
        return {"settings": report.complete(inventory) if options["per_host"] else report.summary(inventory)}
