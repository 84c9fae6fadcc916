# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._model.base.values import Json
from ..plugin_utils.cluster.desired_state import DesiredState
from ..plugin_utils.runner.action import Action
from ..plugin_utils.steps import survey


class ActionModule(Action):
    def act(self) -> Json:
        steps, changes_hosts = survey.work_left(DesiredState.of(self.variables), self.variables)
        return {"steps": steps, "changes_hosts": changes_hosts}
