# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ansible.plugins.action import ActionBase

from ..module_utils._model.base.values import Json
from ..plugin_utils.runner.planned import PlannedAction
from ..plugin_utils.steps import planned_options, surveying
from ..plugin_utils.steps.planned_options import Scene

OPTIONS: Json = {
    "module": {"type": "str", "choices": planned_options.NAMES, "required": True},
    "given": {"type": "dict", "default": {}},
    "checkpoint": {"type": "bool", "default": False},
    "pull": {"type": "bool", "default": False},
}


class ActionModule(PlannedAction):
    def act(self, scene: Scene) -> Json:
        options = ActionBase.validate_argument_spec(self, OPTIONS)[1]
        module, given = options["module"], options["given"]
        if (found := surveying.finding(scene, module, given)) is not None:
            return {**found, "changed": False}
        call = {"module": module, "options": planned_options.complete(module, scene, given, options["checkpoint"])}
        if options["pull"]:
            call["pull"] = planned_options.images(module, scene)
        return self.send(module, {"call": call}, scene.variables)
