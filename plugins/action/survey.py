# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._model.base.values import Json
from ..plugin_utils.steps import survey
from ..plugin_utils.steps.node_action import NodeAction


class ActionModule(NodeAction):
    def act(self) -> Json:
        context = self.context()
        return survey.run(self, context) if context.plan.survey and not self.check_mode else {}
