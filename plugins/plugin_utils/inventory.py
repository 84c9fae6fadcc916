"""Read the whole inventory into settings, and report all its problems at once."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ansible.template import Templar

from ..module_utils._model import ports
from ..module_utils._model.errors import PortsideError, suggestion
from ..module_utils._model.values import Json
from . import local_files, manifests, variables
from .settings import PREFIX, SETTINGS, known

CONTROL_PLANE, WORKERS = "control_plane", "workers"
_REQUIRED = f"{PREFIX}kubernetes_version"
_HOSTS_NAMED = 3


@dataclass(frozen=True)
class Inventory:
    control_plane: str
    cluster: Json
    hosts: dict[str, Json]
    # The cluster-wide settings that the user gave, as against defaults.
    given: set[str]
    ssh_ports: set[int]


class Problems:
    """A problem that many hosts share is printed once."""

    def __init__(self) -> None:
        self._hosts: dict[str, dict[str, None]] = {}

    def add(self, message: str, host: str | None = None) -> None:
        self._hosts.setdefault(message, {}).update({host: None} if host else {})

    @contextmanager
    def catching(self, prefix: str = "", host: str | None = None) -> Iterator[None]:
        try:
            yield
        except PortsideError as error:
            self.add(f"{prefix}{error}", host)

    def lines(self) -> list[str]:
        return [f"{_some(list(hosts))}: {message}" if hosts else message for message, hosts in self._hosts.items()]

    def raise_any(self) -> None:
        if self._hosts:
            raise PortsideError("\n".join([*self.lines(), "No host was changed."]))


class _Reader:
    def __init__(self, templar: Templar, problems: Problems) -> None:
        self._templar, self._problems = templar, problems
        # Most hosts share most values, and a manifest is costly to parse.
        self._cache: dict[tuple[str, str], Any] = {}
        self.given: set[str] = set()
        self.ssh_ports: set[int] = set()

    def settings(self, host: str, available: Json) -> Json:
        templar = self._templar.copy_with_new_env(available_variables=available)
        parsed = {name: setting.default for name, setting in SETTINGS.items()}
        for variable in sorted({_REQUIRED, *(variable for variable in available if variable.startswith(PREFIX))}):
            with self._problems.catching(f"{variable}: ", host):
                name = known(variable)
                raw = variables.resolve(templar, available, variable)
                if raw not in (None, ""):
                    self.given.add(name)
                key = (name, json.dumps(raw))
                if key not in self._cache:
                    self._cache[key] = SETTINGS[name].value(raw)
                parsed[name] = self._cache[key]
                if variable == _REQUIRED and parsed[name] is None:
                    raise PortsideError("it is required. Write the full version, like 1.36.1.")
        for variable in {"ansible_port", "ansible_ssh_port"} & set(available):
            with suppress(PortsideError):  # Ansible has its own words for that
                self.ssh_ports.add(ports.port(variables.resolve(templar, available, variable)))
        return parsed


def read_host(available: Json, templar: Templar) -> Json:
    """Every setting, the cluster's too, as one host's variables have it."""
    problems = Problems()
    parsed = _Reader(templar, problems).settings(available["inventory_hostname"], available)
    problems.raise_any()
    return parsed


def read(groups: Mapping[str, list[str]], variables_of: Callable[[str], Json], templar: Templar) -> Inventory:
    problems = Problems()
    names = _check_groups(groups, problems)
    reader = _Reader(templar, problems)
    parsed = {host: reader.settings(host, variables_of(host)) for host in names}
    problems.raise_any()

    first = names[0]
    cluster = {name: parsed[first][name] for name, setting in SETTINGS.items() if not setting.per_host}
    for name, value in cluster.items():
        if others := [host for host in names if parsed[host][name] != value]:
            problems.add(f"{PREFIX}{name} differs between {first} and {_some(others)}. Set it once, for the group all.")
    _resolve_paths(cluster, variables_of(first), problems)
    problems.raise_any()
    hosts = {host: {name: value for name, value in parsed[host].items() if name not in cluster} for host in names}
    return Inventory(first, cluster, hosts, reader.given, reader.ssh_ports)


def _check_groups(groups: Mapping[str, list[str]], problems: Problems) -> list[str]:
    planes, workers = (list(map(str, groups.get(name, []))) for name in (CONTROL_PLANE, WORKERS))
    if not planes:
        has = ", ".join(sorted(set(groups) - {"all", "ungrouped"})) or "none; is -i missing?"
        problems.add(f"The group {CONTROL_PLANE} is missing or empty. The inventory's groups: {has}")
    if len(planes) > 1:
        problems.add(f"The group {CONTROL_PLANE} has {len(planes)} hosts, and this release builds one control plane.")
    for host in sorted(set(planes) & set(workers)):
        problems.add(
            f"it is in both {CONTROL_PLANE} and {WORKERS}. A cluster with no workers runs workloads anyway.", host
        )
    if WORKERS not in groups:
        for group, members in groups.items():
            if suggestion(group, [WORKERS]) and set(members) - set(planes):
                problems.add(f"The group {group} is not used. Did you mean {WORKERS}?")
    return list(dict.fromkeys(planes + workers))


def _resolve_paths(cluster: Json, available: Json, problems: Problems) -> None:
    folder = Path(available.get("inventory_dir") or ".")
    cluster["artifacts_dir"] = str((folder / Path(cluster["artifacts_dir"]).expanduser()).absolute())
    for name in ("cni_manifests", "manifests"):
        with problems.catching(f"{PREFIX}{name}: "):
            cluster[name] = manifests.located(cluster[name], available)
            manifests.with_objects(cluster[name])
    with problems.catching(f"{PREFIX}control_plane_files: "):
        find = partial(local_files.locate, variables=available)
        cluster["control_plane_files"] = local_files.with_content(cluster["control_plane_files"], find)


def _some(hosts: list[str]) -> str:
    more = len(hosts) - _HOSTS_NAMED
    return ", ".join(hosts[:_HOSTS_NAMED]) + (f" and {more} more" if more > 0 else "")
