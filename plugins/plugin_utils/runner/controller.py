"""The base of the actions that run on the controller alone."""

from __future__ import annotations

import os
from abc import abstractmethod
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ...module_utils._model.base.errors import PortsideError, message_of
from ...module_utils._model.base.values import Json
from ..artifacts import artifacts_folder, awx
from ..artifacts.owner import Machine, Owner
from ..inventory import effective, inventory, shape, variable_files
from ..inventory.problems import UNCHANGED, Problems, some
from ..inventory.settings import PREFIX
from . import limit

_HOST_LISTS = ("ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch")


class InventoryAction(ActionBase):
    """Reads the variables of other hosts than the task's."""

    def read_owner(self, task_vars: Json) -> Owner:
        """The inventory's files and machines, without reading all of its settings."""
        groups, reader, machines = _groups(task_vars), inventory.Reader(self._templar, self._loader), []
        for host in shape.nodes(groups):
            available, address = self._variables_of(task_vars, host), None
            with suppress(PortsideError):
                address = reader.value(available, "node_address")
            is_control_plane = host in groups.get(shape.CONTROL_PLANE, [])
            machines.append(Machine.of(reader.route(host, available), address, is_control_plane))
        return Owner(self._inventory_files(task_vars), machines)

    def _inventory_files(self, task_vars: Json) -> list[Path]:
        if awx.is_job(task_vars):  # it gives every inventory the same path
            return []
        parsed = self._task.get_variable_manager()._inventory._inventory.processed_sources
        return [Path(path).resolve() for path in parsed if path and os.path.isfile(path)]  # None for a folder

    def _variables_of(self, task_vars: Json, name: str) -> Json:
        """hostvars lacks the variables of plays and roles, so ask for them as this task would see them."""
        manager = self._task.get_variable_manager()
        host, play = manager._inventory.get_host(name), self._task.get_play()
        # Left to itself, Ansible would list all hosts again for each.
        found = manager.get_vars(play, host, self._task, _hosts=[name], _hosts_all=[name])
        return {**found, **{each: task_vars[each] for each in _HOST_LISTS}}


class ControllerAction(InventoryAction):
    _requires_connection = False

    @abstractmethod
    def act(self, task_vars: Json) -> Json:
        """The task's result."""

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        try:
            return {"changed": False, **self.act(task_vars or {})}
        except (PortsideError, OSError) as error:
            return {"failed": True, "msg": message_of(error).replace(UNCHANGED, _what_was_changed(task_vars or {}))}

    def options(self, argument_spec: Json, **constraints: Any) -> Json:
        return dict(ActionBase.validate_argument_spec(self, argument_spec, **constraints)[1])

    def read_inventory(self, task_vars: Json) -> inventory.Inventory:
        """With every problem that needs no host to be found."""
        manager = self._task.get_variable_manager()
        groups = _groups(task_vars)
        members = set(shape.nodes(groups)) if groups.get(shape.CONTROL_PLANE) else set(groups["all"])
        problems = Problems({name: members.intersection(hosts) for name, hosts in groups.items()})
        used = {host.vars.get("inventory_file") for host in manager._inventory.hosts.values()}
        parsed = manager._inventory._inventory.processed_sources
        unparsed = shape.unparsed(task_vars["ansible_inventory_sources"], parsed, used, groups)
        shape.check_sources(unparsed, problems)
        problems.raise_any()  # whatever else seems to be missing may be in those files
        shape.check_indentation(map(str, parsed), problems)
        shape.check_extra_variables(map(str, manager.extra_vars), problems)
        limit.check(task_vars.get("ansible_limit"), manager._inventory, problems)
        variable_files.check([*task_vars["ansible_inventory_sources"], task_vars["playbook_dir"]], groups, problems)
        reader = inventory.Reader(self._templar, self._loader)
        found = inventory.read(groups, partial(self._variables_of, task_vars), reader, problems)
        with problems.catching(f"{PREFIX}artifacts_dir: "):
            self._choose_artifacts_folder(found, task_vars)
        effective.check(found)
        return found

    def _choose_artifacts_folder(self, found: inventory.Inventory, task_vars: Json) -> None:
        machines = [
            Machine.of(found.routes[host], own["node_address"], host in found.control_planes)
            for host, own in found.hosts.items()
        ]
        first = self._task.get_variable_manager()._inventory.get_host(min(found.control_planes))
        name = task_vars.get("awx_inventory_name") or Path(first.vars.get("inventory_file") or "inventory").stem
        folder, notice = artifacts_folder.choose(found, Owner(self._inventory_files(task_vars), machines), str(name))
        found.cluster["artifacts_dir"] = str(folder)
        if notice:  # the roles do not print the inventory's warnings
            Display().warning(notice)


def _what_was_changed(task_vars: Json) -> str:
    """A refusal may come after an earlier play, as in upgrade.yml, or after the cure for a sudo that waits for DNS."""
    hosts = {str(name): task_vars["hostvars"][name] for name in shape.nodes(_groups(task_vars))}
    if any("cluster" in own.get("k8s_plan", {}) for own in hosts.values()):
        return "What ran before this check stays as it is."
    if edited := [name for name, own in hosts.items() if own.get("k8s_read", {}).get("changed")]:
        return f"Only /etc/hosts was changed, on {some(edited)}."
    return UNCHANGED


def _groups(task_vars: Json) -> dict[str, list[str]]:
    return {str(name): list(map(str, hosts)) for name, hosts in task_vars["groups"].items()}
