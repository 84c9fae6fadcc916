"""Read the whole inventory into settings. What cannot be read becomes a problem, and the reading goes on."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar

from ...module_utils._model.base import addresses, masking, values
from ...module_utils._model.base.errors import PREFIX, PortsideError, about, as_variables, message_of, refuse
from ...module_utils._model.base.values import Json
from ...module_utils._model.ports import ports
from ...module_utils._model.releases import versions
from . import as_typed, layout, local_files, manifests, settings
from .problems import Problems
from .settings import SETTINGS, known
from .variables import Resolver

_VERSION = "kubernetes_version"
_DEFAULTS = {name: setting.default for name, setting in SETTINGS.items()}
_PER_HOST = [name for name, setting in SETTINGS.items() if setting.per_host]
_LONGEST_VALUE = 80
_FROM_FILE = re.compile(r"""\s*\{\{\s*lookup\(\s*['"](ansible\.builtin\.)?(file|unvault)['"]((?! if ).)*\}\}\s*""")
# Hosts that agree in ansible_host and in all of these are one machine.
_ROUTE = ("ansible_port", "ansible_user", "ansible_connection", "ansible_ssh_common_args", "ansible_ssh_extra_args")


@dataclass(frozen=True)
class Inventory:
    """The parsed settings: `cluster` has the cluster-wide ones, and `hosts` each node's own."""

    control_planes: list[str]
    cluster: Json
    hosts: dict[str, Json]
    # The cluster-wide settings that the user gave, as against defaults.
    given: set[str]
    ssh_ports: set[int]
    # For every host, nodes or not: the name or address that Ansible connects to, then the values of _ROUTE.
    routes: dict[str, tuple[str, ...]]
    problems: Problems

    @property
    def control_plane(self) -> str:
        return self.control_planes[0]

    def addresses_of(self, host: str) -> set[str]:
        """What the inventory knows a node by: its ansible_host, and the addresses or CIDRs of its node_address."""
        return {self.routes[host][0], *addresses.by_family(self.hosts[host]["node_address"]).values()}

    def without(self, removed: Collection[str]) -> Inventory:
        hosts = {host: own for host, own in self.hosts.items() if host not in removed}
        return replace(self, hosts=hosts, control_planes=[host for host in self.control_planes if host in hosts])


@dataclass(frozen=True)
class _Reading:
    """The outcome of parsing one variable."""

    value: Any = None
    is_given: bool = False
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class Reader:
    """Templates and parses the portside_ variables of hosts."""

    def __init__(self, templar: Templar, loader: DataLoader) -> None:
        self._resolver = Resolver(templar, loader)
        # Caches by a value's source and by its content: hosts share most values, and some are slow to parse.
        self._readings: dict[Hashable, _Reading] = {}
        self._parsed: dict[tuple[str, str], Any] = {}
        self.given: set[str] = set()

    def value(self, available: Json, name: str) -> Any:
        """One setting's value, or its default. Raises if it cannot be read."""
        # The key itself is taken from the variables, as Ansible has tagged it with its line.
        variable = next((each for each in available if each == PREFIX + name), PREFIX + name)
        reading = self._reading(available, variable)
        refuse(reading.problems)
        return reading.value

    def settings(self, host: str, available: Json, problems: Problems) -> tuple[Json, set[str]]:
        """All of a host's settings, and the names of those that could not be read and so have their default."""
        parsed, unread = dict(_DEFAULTS), set()
        for variable in sorted(each for each in available if isinstance(each, str) and each.startswith(PREFIX)):
            name, reading = variable.removeprefix(PREFIX), self._reading(available, variable)
            problems.extend(reading.problems, reading.warnings, host)
            if reading.problems:
                unread.add(name)
            elif reading.is_given:
                parsed[name] = reading.value
                self.given.add(name)
        if parsed[_VERSION] is None and _VERSION not in unread:
            problems.add(f"{PREFIX}{_VERSION}: it is required. Write the full version, like 1.36.1.", host)
            unread.add(_VERSION)
        return parsed, unread & SETTINGS.keys()

    def route(self, host: str, available: Json) -> tuple[str, ...]:
        """How Ansible reaches the host: its ansible_host, then the values of _ROUTE."""

        def one(name: str) -> str:
            for variable in (name.replace("_", "_ssh_", 1), name):
                with suppress(PortsideError):  # Ansible reports it when it connects
                    if variable in available:
                        return str(self._resolver.resolve(available, variable, as_typed=False)).strip()
            return ""

        return (one("ansible_host") or host).lower(), *map(one, _ROUTE)

    def _reading(self, available: Json, variable: str) -> _Reading:
        identity = self._resolver.identity(available, variable)
        if not identity:
            return self._read(available, variable)
        if identity not in self._readings:
            self._readings[identity] = self._read(available, variable)
        return self._readings[identity]

    @as_variables()
    def _read(self, available: Json, variable: str) -> _Reading:
        if cut := re.match(r"(\w+)(:|\s)", variable):  # the rest may be the start of a secret
            return _Reading(problems=(f"{cut[1]}: in INI, write {cut[1]}=VALUE, with no colon.",))
        raw = None
        warnings: list[str] = []
        try:
            setting = SETTINGS[name := known(variable)]
            raw = self._resolver.resolve(available, variable, as_typed=not setting.has_numbers)
            raw, warnings = self._from_ini(variable, available.get(variable), raw)
            if setting.refuses_empty and setting.is_unset(raw) and _FROM_FILE.fullmatch(str(available.get(variable))):
                raw = [""]
            if (key := (name, json.dumps(raw))) not in self._parsed:
                self._parsed[key] = setting.value(raw)
            if name == "proxy_password" and self._parsed[key] != self._parsed[key].strip():
                warnings.append("it starts or ends with a space, which is sent as part of it.")
            said = tuple(f"{variable}: {warning}" for warning in warnings)
            return _Reading(self._parsed[key], not setting.is_unset(raw), warnings=said)
        except PortsideError as error:
            refusals = _why_refused(variable, raw, error)
            return _Reading(problems=tuple(f"{variable}: {each}" for each in (*refusals, *warnings)))

    def _from_ini(self, variable: str, source: object, raw: Any) -> tuple[Any, list[str]]:
        """Undo or refuse what Ansible's INI parser has done to a value. Returns the value and warnings."""
        setting, sources = SETTINGS[variable.removeprefix(PREFIX)], self._resolver.sources
        if source is None:
            is_none = re.search(rf"{variable} *= *['\"]?None\b", sources.ini_line(variable))
            return "None" if is_none else None, []
        line = sources.ini_line(source)
        if "proxy" in variable and variable != f"{PREFIX}no_proxy" and as_typed.is_cut_in_ini(line, variable):
            raise PortsideError("on a host's line in INI, # starts a comment and \\ is dropped. Put it in quotes.")
        comment = as_typed.ini_comment(line, source) if isinstance(source, str) and isinstance(raw, str) else ""
        if "#" in comment[:2] and not setting.is_literal:
            return raw.removesuffix(comment), []
        warning = "in INI, a comment after it is part of it. Move that to its own line, or quote it."
        return raw, [warning] if comment else []


def _why_refused(variable: str, raw: object, error: PortsideError) -> list[str]:
    """Why a value was refused. Each problem shows the value, unless the setting can hold a secret."""
    # A malformed value may have its secret anywhere, where masking would miss it.
    is_shown = raw is not None and not SETTINGS[variable.removeprefix(PREFIX)].mask
    written = json.dumps(masking.tree(raw), ensure_ascii=False) if is_shown else ""
    ending = f" It is {written}." if 0 < len(written) <= _LONGEST_VALUE else ""
    secrets = masking.secrets_in(raw)
    with suppress(PortsideError):  # INI and -e leave a mapping as text
        secrets |= masking.secrets_in(values.mapping(raw))
    return [message_of(PortsideError(each), secrets) + ("" if '"' in each else ending) for each in error.args]


def for_module(available: Json, reader: Reader, name: str) -> Any:
    """One setting as a module takes it: the controller's files that it names are found, or read."""
    value = reader.value(available, name)
    with about(PREFIX + name):
        if name == "control_plane_files":
            return local_files.with_content(value, partial(local_files.locate, variables=available))
        if name == "cni_manifests":
            return manifests.with_objects(manifests.located(value, available))
        return manifests.located(value, available) if name == "manifests" else value


def read_host(available: Json, reader: Reader) -> Json:
    """Every setting, the cluster's too, as one host's variables have it."""
    problems = Problems()
    parsed, _ = reader.settings(available["inventory_hostname"], available, problems)
    problems.raise_any()
    return parsed


def read(groups: layout.Groups, variables_of: Callable[[str], Json], reader: Reader, problems: Problems) -> Inventory:
    """Parse every node's variables. `problems` collects the mistakes, and the caller raises them."""
    layout.check_groups(groups, problems)
    # Without a control plane there is no telling which hosts were meant.
    names = layout.nodes(groups) if groups.get(layout.CONTROL_PLANE) else groups["all"]
    if not names:
        problems.raise_any()
    parsed, unread, routes = {}, {}, {}
    for host in names:
        available = variables_of(host)
        layout.check_names(available, host, problems)
        parsed[host], unread[host] = reader.settings(host, available, problems)
        routes[host] = reader.route(host, available)
    cluster = {name: _cluster_value(name, parsed, unread, problems) for name in SETTINGS if name not in _PER_HOST}
    _resolve_paths(cluster, variables_of(names[0]), problems)
    for host, settings_of_host in unread.items():
        for name in settings_of_host:
            problems.unread(name, host if name in _PER_HOST else None)
    cluster[_VERSION] = cluster[_VERSION] or f"{max(versions.PAUSE)}.0"
    ssh_ports = set()
    for written in {route[1] for route in routes.values()}:
        with suppress(PortsideError):
            ssh_ports.add(ports.port(written))
    if cluster["control_plane_vip"]:  # it must not be the address of a host that is no node either
        routes |= {host: reader.route(host, variables_of(host)) for host in set(groups["all"]) - set(names)}
    hosts = {host: {name: parsed[host][name] for name in _PER_HOST} for host in names}
    planes = groups.get(layout.CONTROL_PLANE) or names[:1]
    return Inventory(planes, cluster, hosts, reader.given, ssh_ports, routes, problems)


def _cluster_value(name: str, parsed: dict[str, Json], unread: dict[str, set[str]], problems: Problems) -> Any:
    """The value of a cluster-wide setting. It is a problem if the hosts disagree."""
    readable = [host for host in parsed if name not in unread[host]] or [next(iter(parsed))]
    value = parsed[readable[0]][name]
    if others := [host for host in readable if parsed[host][name] is not value and parsed[host][name] != value]:
        both = [json.dumps(settings.shown({name: each})[name]) for each in (value, parsed[others[0]][name])]
        shown = ", as {} against {}".format(*both) if both[0] != both[1] and len("".join(both)) < 200 else ""
        problems.add(
            f"{PREFIX}{name} differs between {readable[0]} and {problems.place(others)}{shown}. "
            "Set it once, for the group all."
        )
    return value


def _resolve_paths(cluster: Json, available: Json, problems: Problems) -> None:
    """Make the paths in the settings absolute, and check that the files which they name can be read."""
    folder = Path(available.get("inventory_dir") or ".")
    cluster["artifacts_dir"] = str((folder / local_files.expanded(cluster["artifacts_dir"])).absolute())
    with problems.catching(f"{PREFIX}artifacts_dir: "):
        local_files.check_folder(Path(cluster["artifacts_dir"]))
    for name in ("cni_manifests", "manifests"):
        with problems.catching(f"{PREFIX}{name}: "):
            cluster[name] = manifests.located(cluster[name], available)
            manifests.with_objects(cluster[name])
    with problems.catching(f"{PREFIX}control_plane_files: "):
        find = partial(local_files.locate, variables=available)
        cluster["control_plane_files"] = local_files.with_content(cluster["control_plane_files"], find)
