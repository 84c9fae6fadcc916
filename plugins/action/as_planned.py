# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ansible.plugins.action import ActionBase

from ..module_utils._model.values import Json
from ..plugin_utils import planned_options, surveying
from ..plugin_utils.planned import PlannedAction
from ..plugin_utils.planned_options import Scene

OPTIONS: Json = {
    "modules": {"type": "list", "elements": "str", "choices": planned_options.NAMES, "required": True},
    "given": {"type": "dict", "default": {}},
    "checkpoint": {"type": "bool", "default": False},
    "pull": {"type": "bool", "default": False},
}
_GATHERED = ("changes", "diff", "not_checked", "warnings")


class ActionModule(PlannedAction):
    def act(self, scene: Scene) -> Json:
        options = ActionBase.validate_argument_spec(self, OPTIONS)[1]
        result: Json = {"changed": False}
        calls = []
        for module in options["modules"]:
            if (found := surveying.finding(scene, module, options["given"])) is not None:
                result.update(found)
            else:
                complete = planned_options.complete(module, scene, options["given"], options["checkpoint"])
                calls.append({"module": module, "options": complete})
        if options["pull"]:
            calls[-1]["pull"] = list(scene.plan["images"]["control_plane" if scene.is_control_plane else "worker"])
        for call in calls:
            result = _joined(result, self.send(call["module"], {"call": call}, scene.variables))
            if result.get("failed"):
                break
        return result


def _joined(earlier: Json, later: Json) -> Json:
    lists = {key: [*earlier[key], *later[key]] for key in _GATHERED if key in earlier and key in later}
    return {**earlier, **later, **lists, "changed": earlier["changed"] or later.get("changed", False)}
