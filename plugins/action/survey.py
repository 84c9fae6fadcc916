# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._model.base.values import Json
from ..plugin_utils.runner.planned import PlannedAction
from ..plugin_utils.steps import surveying
from ..plugin_utils.steps.planned_options import Scene


class ActionModule(PlannedAction):
    def act(self, scene: Scene) -> Json:
        return self.send("survey", {"stages": surveying.stages(scene)}, scene.variables)
