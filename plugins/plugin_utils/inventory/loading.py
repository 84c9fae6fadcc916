"""Load the inventory of the current run, and find every problem that shows without contacting a host."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...module_utils._model.base.errors import PREFIX, PortsideError, suggestion
from ...module_utils._model.base.values import Json
from ..artifacts import artifacts_folder, awx
from ..artifacts.owner import Machine, Owner
from ..runner import limit, output
from ..runner.action import Action
from . import effective, inventory, layout, settings
from .checks import variable_files
from .problems import Problems, Refusal, first_few
from .reading.reader import Reader


def read(action: Action) -> inventory.Inventory:
    """The run's inventory, with its problems collected. It raises at once only where reading cannot go on."""
    groups = _groups(action)
    members = set(layout.nodes(groups)) if groups.get(layout.CONTROL_PLANE) else set(groups["all"])
    problems = Problems({name: members.intersection(hosts) for name, hosts in groups.items()})
    _check_sources(action, groups, problems)
    reader = Reader(*action.templating, every_node=lambda: map(action.variables_of, members))
    reader.used_sources.update(str(path) for path in action.parsed_sources if path)
    found = inventory.read(groups, action.variables_of, reader, problems)
    with problems.catching(f"{PREFIX}artifacts_dir: "):
        _choose_artifacts_folder(action, found)
    effective.check(found)
    return found


def check_without_settings(action: Action) -> None:
    """Refuse mistakes in the inventory's files and groups, and in the names of its settings. No value is read."""
    groups, problems = _groups(action), Problems()
    _check_sources(action, groups, problems)
    layout.check_groups(groups, problems)
    for host in layout.nodes(groups):
        available = action.variables_of(host)
        layout.check_names(available, host, problems)
        for variable in (each for each in map(str, available) if each.startswith(PREFIX)):
            with problems.catching(f"{variable}: ", host):
                settings.known(variable)
    problems.raise_any()


def _check_sources(action: Action, groups: layout.Groups, problems: Problems) -> None:
    """Check the inventory's files and the command line."""
    variables = action.variables
    used = {host.vars.get("inventory_file") for host in action.inventory_manager.hosts.values()}
    sources = variables["ansible_inventory_sources"]
    layout.check_sources(layout.unparsed(sources, action.parsed_sources, used, groups), problems)
    problems.raise_any()  # whatever else seems to be missing may be in those files
    layout.check_indentation(map(str, action.parsed_sources), problems)
    layout.check_extra_variables(action.extra_variables, problems)
    _check_limit(action, problems)
    variable_files.check([*sources, variables["playbook_dir"]], groups, problems)


def read_owner(action: Action) -> Owner:
    """This inventory as the owner of an artifacts folder. Faster than `read`, as it parses one setting only."""
    groups, reader, machines = _groups(action), Reader(*action.templating), []
    for host in layout.nodes(groups):
        available, address = action.variables_of(host), None
        with suppress(PortsideError):
            address = reader.value(available, "node_address")
        machines.append(
            Machine.of(reader.route(host, available), address, host in groups.get(layout.CONTROL_PLANE, []))
        )
    return Owner(_inventory_files(action), machines)


def _check_limit(action: Action, problems: Problems) -> None:
    """Refuse a part of --limit that matches nothing. Ansible only warns, and after a ! it then takes every host."""
    manager, written = action.inventory_manager, action.variables.get("ansible_limit")
    if written is not None and not limit.parts(manager):
        problems.add(f'--limit "{written}" names no host, so Ansible would take them all. Name one, or drop --limit.')
    for part, name in limit.unmatched(manager).items():
        hint = suggestion(name, {*manager.hosts, *manager.groups} - {name})
        problems.add(f'--limit: "{part}" matches no host of the inventory. Correct it, or leave it out.{hint}')


def _choose_artifacts_folder(action: Action, found: inventory.Inventory) -> None:
    """Set artifacts_dir to another folder if the named one belongs to another inventory."""
    machines = [
        Machine.of(found.routes[host], own["node_address"], host in found.control_planes)
        for host, own in found.hosts.items()
    ]
    first = action.inventory_manager.get_host(min(found.control_planes))
    name = action.variables.get("awx_inventory_name") or Path(first.vars.get("inventory_file") or "inventory").stem
    folder, notice = artifacts_folder.choose(found, Owner(_inventory_files(action), machines), str(name))
    found.cluster["artifacts_dir"] = str(folder)
    if notice:  # the roles do not print the inventory's warnings
        output.warn(notice)


def _inventory_files(action: Action) -> list[Path]:
    """The files that identify this inventory."""
    if awx.is_job(action.variables):  # it gives every inventory the same path
        return []
    return [Path(path).resolve() for path in action.parsed_sources if path and os.path.isfile(path)]  # None: a folder


def _groups(action: Action) -> dict[str, list[str]]:
    return {str(name): list(map(str, hosts)) for name, hosts in action.variables["groups"].items()}


@contextmanager
def saying_what_changed(variables: Json) -> Iterator[None]:
    """Replace a refusal's "No host was changed." where that is not true.

    A refusal may follow an earlier play, as in an upgrade, or the edit of /etc/hosts for a sudo that waits for DNS.
    """
    try:
        yield
    except Refusal as refusal:
        hosts = {str(name): variables["hostvars"][name] for name in layout.nodes(variables["groups"])}
        *problems, ending = refusal.args
        if any("cluster" in own.get("k8s_plan", {}) for own in hosts.values()):
            ending = "What ran before this check stays as it is."
        elif edited := [name for name, own in hosts.items() if own.get("_k8s_facts", {}).get("changed")]:
            ending = f"Only /etc/hosts was changed, on {first_few(edited)}."
        raise PortsideError(*problems, ending) from None
