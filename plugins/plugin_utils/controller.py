"""The base of the actions that run on the controller alone."""

from __future__ import annotations

import os
from abc import abstractmethod
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._model.errors import PortsideError, message_of
from ..module_utils._model.values import Json
from . import effective, inventory, shape
from .problems import Problems

_HOST_LISTS = ("ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch")


class ControllerAction(ActionBase):
    _requires_connection = False

    @abstractmethod
    def act(self, task_vars: Json) -> Json:
        """The task's result."""

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        try:
            return {"changed": False, **self.act(task_vars or {})}
        except (PortsideError, OSError) as error:
            return {"failed": True, "msg": message_of(error)}

    def options(self, argument_spec: Json, **constraints: Any) -> Json:
        return dict(ActionBase.validate_argument_spec(self, argument_spec, **constraints)[1])

    def read_inventory(self, task_vars: Json) -> inventory.Inventory:
        """With every problem that needs no host to be found."""
        manager = self._task.get_variable_manager()
        groups = {str(name): list(map(str, hosts)) for name, hosts in task_vars["groups"].items()}
        of_the_play = {name: task_vars[name] for name in _HOST_LISTS}

        def variables_of(name: str) -> Json:
            """hostvars lacks the variables of plays and roles, so ask for them as this task would see them."""
            host, play = manager._inventory.get_host(name), self._task.get_play()
            # Left to itself, Ansible would list all hosts again for each.
            return {**manager.get_vars(play, host, self._task, _hosts=[name], _hosts_all=[name]), **of_the_play}

        members = set(shape.nodes(groups)) if groups.get(shape.CONTROL_PLANE) else set(groups["all"])
        problems = Problems({name: members.intersection(hosts) for name, hosts in groups.items()})
        used = {host.vars.get("inventory_file") for host in manager._inventory.hosts.values()}
        parsed = manager._inventory._inventory.processed_sources
        unparsed = shape.unparsed(task_vars["ansible_inventory_sources"], parsed, used, groups)
        shape.check_sources(unparsed, problems)
        problems.raise_any()  # whatever else seems to be missing may be in those files
        shape.check_indentation(map(str, parsed), problems)
        shape.check_extra_variables(map(str, manager.extra_vars), problems)
        shape.check_variable_files({os.path.dirname(path) for path in used if path}, groups, problems)
        found = inventory.read(groups, variables_of, inventory.Reader(self._templar, self._loader), problems)
        effective.check(found)
        return found
