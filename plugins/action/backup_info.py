# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._model.base.values import Json
from ..plugin_utils.backup import options
from ..plugin_utils.cluster import restoring
from ..plugin_utils.runner.action import Action


class ActionModule(Action):
    def act(self) -> Json:
        src = self.options({"src": {"type": "path", "required": True}, "identity": {"type": "raw"}})["src"]
        return restoring.verified_backup(src, options.value(self, "identity"), self.variables)
