# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ansible.utils.display import Display

from ..module_utils._model.values import Json
from ..plugin_utils import diagnosis
from ..plugin_utils.controller import ControllerAction


class ActionModule(ControllerAction):
    def act(self, task_vars: Json) -> Json:
        name = self.options({"registered": {"type": "str", "required": True}})["registered"]
        nothing = {"msg": f"it has no variable {name}"}
        results = {host: task_vars["hostvars"][host].get(name, nothing) for host in task_vars["ansible_play_hosts_all"]}
        Display().display(diagnosis.text(results))
        return {"problems": diagnosis.count_problems(results)}
