# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from ..module_utils._model.base import values
from ..module_utils._model.base.values import Json
from ..plugin_utils.inventory import manifests
from ..plugin_utils.runner.sealing import SealingAction


class ActionModule(SealingAction):
    def arguments(self, task_vars: Json) -> Json:
        """A file or a folder on the controller travels as its objects."""
        arguments = super().arguments(task_vars)
        source = values.option(arguments, "src", values.text)
        remote = values.option(arguments, "remote_src", values.boolean)
        if not source or "://" in source or remote or arguments.get("definition") is not None:
            return arguments
        try:
            path = ActionBase._find_needle(self, "files", source)
        except AnsibleError:
            return arguments
        recursive = values.option(arguments, "recursive", values.boolean)
        del arguments["src"]
        return {**arguments, "definition": manifests.read_file(path, bool(recursive))}
