"""Ansible's variables as plain values."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import jinja2
from ansible.errors import AnsibleError, AnsibleUndefinedVariable, AnsibleValueOmittedError
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar

from ...module_utils._model.base import limits
from ...module_utils._model.base.errors import PREFIX, PortsideError, collecting, refuse
from .as_typed import Sources

_TEMPLATE = re.compile(r"\{[{%#]")
# Through these a template reaches variables that it does not name.
_INDIRECT = {"vars", "lookup", "query", "q"}
# Ansible's own, which grow with the inventory and hold no template.
_MAGIC = {"groups", "hostvars", "ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch", *_INDIRECT}


def plain(value: Any, sources: Sources | None = None) -> Any:
    """The value decrypted, and free of Ansible's tagged types.

    With `sources`, a number that YAML has respelt, such as 1.30, is its text again.
    """
    if isinstance(value, Mapping):
        return {_key(plain(key, sources)): plain(item, sources) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return [plain(item, sources) for item in value]
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, (int, float)):
        return _number(value, sources)
    try:
        return (value if isinstance(value, bytes) else str(value).encode()).decode()
    except UnicodeError:
        raise PortsideError("its text is not UTF-8. Save the file as UTF-8.") from None


def _key(key: object) -> str:
    return str(key).lower() if isinstance(key, bool) else str(key)


def _number(value: float, sources: Sources | None) -> float | str:
    number = int(value) if isinstance(value, int) else float(value)
    if not -math.inf < number < math.inf or abs(number) > 10**1000:
        raise PortsideError("it holds something that was read as an endless number. Put it in quotes.")
    typed = sources.number(value) if sources else None
    return number if typed is None or (isinstance(number, int) and typed == str(number)) else typed


@dataclass(frozen=True)
class _Scan:
    """What is known of a raw value before it is templated."""

    # Kept, so that its id is not given to another.
    raw: object
    # The variables that its templates name, or None if it has no template.
    names: frozenset[str] | None
    problems: list[str]


class Resolver:
    """Templates variables, and tells when two hosts would get the same value.

    Hosts share most values, and a template that reads every host must not run once for each.
    """

    def __init__(self, templar: Templar, loader: DataLoader) -> None:
        self._templar = templar
        self.sources = Sources(loader)
        self._scans: dict[int, _Scan] = {}

    def identity(self, available: Mapping[str, Any], name: str) -> Hashable | None:
        """A cache key: the same for two hosts only if the variable resolves alike. None if that cannot be told."""
        found: dict[str, int] = {}
        waiting = [name]
        while waiting:
            if (each := waiting.pop()) in _INDIRECT:
                return None
            if each not in found and each in available:
                found[each] = id(available[each])
                waiting += () if each in _MAGIC else self._scan(available, each).names or ()
        return tuple(found.items())

    def resolve(self, available: Mapping[str, Any], name: str, as_typed: bool = True) -> Any:
        """The variable's value, templated and plain. Ansible's errors are reworded, as they may quote a secret."""
        scan = self._scan(available, name)
        refuse(scan.problems)
        try:
            value = scan.raw
            if scan.names is not None:
                value = self._templar.copy_with_new_env(available_variables=dict(available)).template(value)
                limits.check(value)
            return plain(value, self.sources if as_typed else None)
        except AnsibleValueOmittedError:
            return None
        except AnsibleUndefinedVariable as error:
            raise PortsideError(_undefined(str(error))) from None
        except AnsibleError as error:
            raise PortsideError(_unreadable(str(error))) from None

    def _scan(self, available: Mapping[str, Any], name: str) -> _Scan:
        """Check a value's size and find its templates. This comes before templating, which would expand every alias."""
        if id(raw := available.get(name)) in self._scans:
            return self._scans[id(raw)]
        templates: list[set[str]] = []
        problems: list[str] = []
        path = {name}

        def refers_to(text: str) -> Iterator[object]:
            if not _TEMPLATE.search(text):
                return
            templates.append(names := _names_in(text))
            for each in sorted((names & available.keys()) - _MAGIC - path):
                path.add(each)
                yield available[each]
                path.remove(each)

        with collecting(problems):
            limits.check(raw, refers_to)
        names = frozenset[str]().union(*templates) if templates and not problems else None
        return self._scans.setdefault(id(raw), _Scan(raw, names, problems))


def _names_in(template: str) -> set[str]:
    """The variables that a template names. One that cannot be parsed may reach any, as through `vars`."""
    with suppress(jinja2.TemplateError, RecursionError, ValueError):
        return {node.name for node in jinja2.Environment().parse(template).find_all(jinja2.nodes.Name)}
    return {"vars"}


def _undefined(said: str) -> str:
    missing = re.search(r"'(\w+)' is undefined|has no attribute '\w+'", said)
    is_fact = missing and re.match(r"ansible_(default_ipv|hostname|fqdn|nodename|all_ipv|en|eth)", missing[1] or "")
    fix = (
        f"No facts are gathered: leave it out, or give {PREFIX}node_address a CIDR"
        if is_fact
        else "Define it, or load its file"
    )
    return f"it refers to something undefined{f': {missing[0]}' if missing else ''}. {fix}."


def _unreadable(said: str) -> str:
    if re.search(r"(?i)decrypt|vault secret", said):
        return "Ansible cannot decrypt it. Give the right vault password, as with --ask-vault-pass."
    if re.search(r"lookup plugin '(ansible\.builtin\.)?(file|template)' failed", said):
        return "Ansible cannot read the file that it looks up. A path starts at the playbook: use inventory_dir."
    return "Ansible cannot template it. Mark text with {{, {% or {# as !unsafe, or correct the template."
