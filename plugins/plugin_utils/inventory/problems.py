"""Problems and warnings, gathered so that all are printed at once and each only once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from ...module_utils._model.base.errors import PREFIX, PortsideError

_HOSTS_NAMED = 3
# How many lines are shown of many that differ only in each host's own value.
_ALIKE_SHOWN = 5
_OWN_VALUE = re.compile(r'"[^"]*"|(?<!\S)[^\s0-9]*[0-9]\S*')
_LONGEST = 4000
_VARIABLE = re.compile(rf"\b{PREFIX}(\w+)")


class Refusal(PortsideError):
    """Problems that a check has found before its play changed anything. The last argument says so."""


class Findings:
    """Messages, each with the hosts that it is about."""

    def __init__(self, groups: Mapping[str, Iterable[str]] | None = None) -> None:
        self._hosts: dict[str, dict[str, None]] = {}
        self._groups = {frozenset(members): name for name, members in reversed(list((groups or {}).items()))}

    def add(self, message: str, host: str | None = None) -> None:
        if len(message) > _LONGEST:
            message = f"{message[:300]} [...] {message[-300:]}"
        self._hosts.setdefault(message, {}).update({host: None} if host else {})

    def lines(self) -> list[str]:
        """One line for each message, with its hosts in front. Many that differ only in a value are cut short."""
        alike: dict[str, list[tuple[str, list[str]]]] = {}
        for message, hosts in self._hosts.items():
            kind = _OWN_VALUE.sub("", message) if len(hosts) == 1 else message
            alike.setdefault(kind, []).append((message, list(hosts)))
        found = []
        for listed in alike.values():
            shown = list(dict.fromkeys(host for _, hosts in listed for host in hosts[:1]))
            folded = shown[_ALIKE_SHOWN:] if len(shown) > 2 * _ALIKE_SHOWN else []
            hidden = set(folded)
            found += [self._line(message, hosts) for message, hosts in listed if hidden.isdisjoint(hosts)]
            if folded:
                found.append(f"{first_few(folded)}: the same, each with its own value.")
        return found

    def place(self, hosts: list[str]) -> str:
        """Name some of the hosts, and their group if they make up a whole one."""
        group = self._groups.get(frozenset(hosts)) if len(hosts) > 1 else None
        return f"[{group}] {first_few(hosts)}" if group else first_few(hosts)

    def _line(self, message: str, hosts: list[str]) -> str:
        return f"{self.place(hosts)}: {message}" if hosts else message


class Problems(Findings):
    """Findings that stop the run, and the `warnings` that do not.

    A setting that could not be read has its default for now, so later messages that name its variable are dropped.
    """

    def __init__(self, groups: Mapping[str, Iterable[str]] | None = None) -> None:
        super().__init__(groups)
        self.warnings = Findings(groups)
        self._unread: dict[str, set[str | None]] = {}

    def unread(self, setting: str, host: str | None) -> None:
        """Note that a setting could not be read. `host` is None for a setting of the whole cluster."""
        self._unread.setdefault(setting, set()).add(host)

    def is_unread(self, setting: str, host: str | None = None) -> bool:
        hosts = self._unread.get(setting, set())
        return bool(hosts) and (host is None or not hosts.isdisjoint((host, None)))

    def add(self, message: str, host: str | None = None) -> None:
        if not self._is_about_unread(message, host):
            super().add(message, host)

    def warn(self, message: str, host: str | None = None) -> None:
        if not self._is_about_unread(message, host):
            self.warnings.add(message, host)

    def extend(self, problems: Iterable[str] = (), warnings: Iterable[str] = (), host: str | None = None) -> None:
        for problem in problems:
            self.add(problem, host)
        for warning in warnings:
            self.warn(warning, host)

    def take(self, found: Problems, hosts: Iterable[str]) -> None:
        """Copy the problems and warnings of `found`, for each of the hosts."""
        for host in hosts:
            self.extend(found._hosts, found.warnings._hosts, host)

    @contextmanager
    def catching(self, prefix: str = "", host: str | None = None) -> Iterator[None]:
        """Turn an error inside the block into problems, and go on after the block."""
        try:
            yield
        except PortsideError as error:
            self.extend((f"{prefix}{problem}" for problem in error.args), host=host)

    def raise_any(self) -> None:
        if lines := self.lines():
            raise Refusal(*lines, "No host was changed.")

    def _is_about_unread(self, message: str, host: str | None) -> bool:
        return any(self.is_unread(name, host) for name in _VARIABLE.findall(message))


def first_few(hosts: list[str]) -> str:
    """The first three names, and how many more there are."""
    more = len(hosts) - _HOSTS_NAMED
    return ", ".join(hosts[:_HOSTS_NAMED]) + (f" and {more} more" if more > 0 else "")
