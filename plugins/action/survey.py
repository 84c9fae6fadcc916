# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._model.values import Json
from ..plugin_utils import surveying
from ..plugin_utils.planned import PlannedAction
from ..plugin_utils.planned_options import Scene


class ActionModule(PlannedAction):
    def act(self, scene: Scene) -> Json:
        result = self.send("survey", {"stages": surveying.stages(scene)}, scene.variables)
        return {**result, "is_whole": result.get("is_whole") and scene.host not in scene.plan["survey"]["unsettled"]}
