"""Template and parse the portside_ variables of one host after another."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar

from ....module_utils._model.base import masking, values
from ....module_utils._model.base.errors import PREFIX, PortsideError, about, as_variables, message_of, refuse
from ....module_utils._model.base.values import Json
from ...runner import origins
from .. import local_files, manifests
from ..problems import Problems
from ..settings import SETTINGS, known
from . import as_typed, variables

VERSION = "kubernetes_version"
_DEFAULTS = {name: setting.default for name, setting in SETTINGS.items()}
_LONGEST_VALUE = 80
_SWAP = "false means disable and true means allow, the opposite of kubespray's kubelet_fail_swap_on."
_FROM_FILE = re.compile(r"""\s*\{\{\s*lookup\(\s*['"](ansible\.builtin\.)?(file|unvault)['"]((?! if ).)*\}\}\s*""")
# Hosts that agree in ansible_host and in all of these are one machine.
_ROUTE = ("ansible_port", "ansible_user", "ansible_connection", "ansible_ssh_common_args", "ansible_ssh_extra_args")


@dataclass(frozen=True)
class _Outcome:
    """The outcome of parsing one variable."""

    value: Any = None
    is_given: bool = False
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class Reader:
    """Reads settings. The check of a whole inventory gives it `every_node`, which yields each node's variables."""

    def __init__(
        self, templar: Templar, loader: DataLoader, every_node: Callable[[], Iterable[Json]] | None = None
    ) -> None:
        self._resolver = variables.Resolver(templar, loader, checks_keys=bool(every_node))
        self._differing = every_node and cache(lambda: variables.differing(every_node()))
        self.sources = self._resolver.sources
        # Caches by a value's source and by its content: hosts share most values, and some are slow to parse.
        self._outcomes: dict[Hashable, _Outcome] = {}
        self._parsed: dict[tuple[str, str], Any] = {}
        self._for_all: dict[str, _Outcome | None] = {}
        self.given: set[str] = set()
        # The files that the settings were read from.
        self.used_sources: set[str] = set()

    def value(self, available: Json, name: str) -> Any:
        """One setting's value, or its default. Raises if it cannot be read."""
        # The key itself is taken from the variables, as Ansible has tagged it with its line.
        variable = next((each for each in available if each == PREFIX + name), PREFIX + name)
        outcome = self._outcome(available, variable)
        refuse(outcome.problems)
        return outcome.value

    def settings(
        self, host: str, available: Json, problems: Problems, skipped: Collection[str] = ()
    ) -> tuple[Json, set[str]]:
        """All of a host's settings, and the names of those that could not be read and so have their default."""
        parsed, unread = dict(_DEFAULTS), set()
        for variable in sorted(each for each in available if isinstance(each, str) and each.startswith(PREFIX)):
            if (name := variable.removeprefix(PREFIX)) in skipped:
                continue
            outcome = self._outcome(available, variable)
            problems.extend(outcome.problems, outcome.warnings, host)
            if outcome.problems:
                unread.add(name)
            elif outcome.is_given:
                parsed[name] = outcome.value
                self.given.add(name)
        if parsed[VERSION] is None and VERSION not in unread:
            problems.add(f"{PREFIX}{VERSION}: it is required. Write the full version, like 1.36.1.", host)
            unread.add(VERSION)
        return parsed, unread & SETTINGS.keys()

    def route(self, host: str, available: Json) -> tuple[str, ...]:
        """How Ansible reaches the host: its ansible_host, then the values of _ROUTE."""

        def one(name: str) -> str:
            for variable in (name.replace("_", "_ssh_", 1), name):
                with suppress(PortsideError):  # Ansible reports it when it connects
                    if variable in available:
                        return str(self._resolver.resolve(available, variable)).strip()
            return ""

        return (one("ansible_host") or host).lower(), *map(one, _ROUTE)

    def _outcome(self, available: Json, variable: str) -> _Outcome:
        identity = self._resolver.identity(available, variable)
        if not identity:
            return self._once_for_all(available, variable) or self._read(available, variable)
        if identity not in self._outcomes:
            self._outcomes[identity] = self._read(available, variable)
        return self._outcomes[identity]

    def _once_for_all(self, available: Json, variable: str) -> _Outcome | None:
        """The outcome of a template with a lookup, unless that reads a variable which differs between the nodes."""
        if not self._differing or variable in self._differing() or self._resolver.may_hide_errors(available, variable):
            return None
        if variable not in self._for_all:
            self._for_all[variable] = None
            with suppress(variables.DiffersByHostError):
                self._for_all[variable] = self._read(variables.without(available, self._differing()), variable)
        return self._for_all[variable]

    @as_variables()
    def _read(self, available: Json, variable: str) -> _Outcome:
        if cut := re.match(r"(\w+)(:|\s)", variable):  # the rest may be the start of a secret
            return _Outcome(problems=(f"{cut[1]}: in INI, write {cut[1]}=VALUE, with no colon.",))
        places = map(origins.of, (variable, available.get(variable)))
        self.used_sources.update(place.source for place in places if place)
        raw = None
        warnings: list[str] = []
        try:
            setting = SETTINGS[name := known(variable)]
            raw = self._resolver.resolve(available, variable, setting.reading)
            raw, warnings = self._from_ini(variable, available.get(variable), raw)
            if setting.refuses_empty and setting.is_unset(raw) and _FROM_FILE.fullmatch(str(available.get(variable))):
                raw = [""]
            if (key := (name, json.dumps(raw))) not in self._parsed:
                self._parsed[key] = setting.value(raw)
            if name == "proxy_password" and self._parsed[key] != self._parsed[key].strip():
                warnings.append("it starts or ends with a space, which is sent as part of it.")
            if name == "swap" and str(raw).lower() in ("true", "false"):
                warnings.append(f"{_SWAP} Write {self._parsed[key]} if you mean that.")
            said = tuple(f"{variable}: {warning}" for warning in warnings)
            return _Outcome(self._parsed[key], not setting.is_unset(raw), warnings=said)
        except PortsideError as error:
            refusals = _why_refused(variable, raw, error)
            return _Outcome(problems=tuple(f"{variable}: {each}" for each in (*refusals, *warnings)))

    def _from_ini(self, variable: str, source: object, raw: Any) -> tuple[Any, list[str]]:
        """Undo or refuse what Ansible's INI parser has done to a value. Returns the value and warnings."""
        setting, sources = SETTINGS[variable.removeprefix(PREFIX)], self.sources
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


def read_host(available: Json, reader: Reader, is_control_plane: bool) -> Json:
    """Every setting, the cluster's too, as one host's variables have it. A worker is spared the large ones."""
    problems, skipped = Problems(), () if is_control_plane else ("manifests", "cni_manifests", "control_plane_files")
    parsed, _ = reader.settings(available["inventory_hostname"], available, problems, skipped)
    problems.raise_any()
    return parsed
