"""Template Ansible's variables into plain values, and tell when hosts would get the same one."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

from ansible.errors import AnsibleError, AnsibleUndefinedVariable, AnsibleValueOmittedError
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar, is_trusted_as_template, trust_as_template

from ....module_utils._model.base import documents, limits, scalars
from ....module_utils._model.base.errors import PREFIX, PortsideError, collecting, refuse
from ...runner import decryption, origins, templating
from . import as_typed, repeats, templates
from .sources import Sources
from .templates import Uses

# Through these a template reaches variables that it does not name.
_INDIRECT = {"vars", "lookup", "query", "q"}
# Ansible's own, which grow with the inventory and hold no template.
_MAGIC = {"groups", "hostvars", "ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch", *_INDIRECT}
# Jinja's and Ansible's functions, whose names the templates of Grafana, Helm or Prometheus may use too.
_FUNCTIONS = {"namespace", "range", "dict", "cycler", "joiner", "lipsum", "now", "undef", "lookup", "query", "q"}
_DIFFERS = "this variable differs between hosts"
_UNSAFE = "If another program is to read the braces, mark the text as !unsafe."
Template = Callable[[Mapping[str, Any]], Any]


class DiffersByHostError(Exception):
    """A template has read a variable that `without` has taken out."""


def differing(hosts: Iterable[Mapping[str, Any]]) -> set[str]:
    """The names of the variables that are not the same for all these hosts."""
    found: set[str] = set()
    first: Mapping[str, Any] = {}
    for own in hosts:
        first = first or own
        found |= first.keys() ^ own.keys()
        found |= {name for name in own.keys() - found if not _is_same(own[name], first[name])}
    return found


def _is_same(one: object, other: object) -> bool:
    with suppress(AnsibleError):  # a vault without its password
        return one is other or one == other
    return False


def without(available: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """The variables, with these replaced by a template that fails. Undefined ones would get past `default`."""
    return {**available, **dict.fromkeys(names, trust_as_template(f"{{{{ undef() | mandatory('{_DIFFERS}') }}}}"))}


@dataclass(frozen=True)
class _Scan:
    """What is known of a raw value before it is templated."""

    # Kept, so that its id is not given to another.
    raw: object
    # Of its templates and of those that they name. None if it has no template.
    uses: Uses | None
    problems: list[str]


class Resolver:
    """Templates variables, and tells when two hosts would get the same value.

    Hosts share most values, and a template that reads every host must not run once for each.
    """

    def __init__(self, templar: Templar, loader: DataLoader, checks_keys: bool) -> None:
        self._templar, self._checks_keys = templar, checks_keys
        self.sources = Sources(loader)
        self._scans: dict[int, _Scan] = {}
        self._as_text: dict[int, tuple[object, Any]] = {}

    def identity(self, available: Mapping[str, Any], name: str) -> Hashable | None:
        """A cache key: the same for two hosts only if the variable resolves alike. None if that cannot be told."""
        found: dict[str, int] = {}
        waiting = [name]
        while waiting:
            if (each := waiting.pop()) in _INDIRECT:
                return None
            if each not in found and each in available:
                found[each] = id(available[each])
                waiting += () if each in _MAGIC else (self._scan(available, each).uses or Uses()).names
        return tuple(found.items())

    def may_hide_errors(self, available: Mapping[str, Any], name: str) -> bool:
        """Whether the variable may have a lookup with errors='ignore'."""
        return "errors" in (self._scan(available, name).uses or Uses()).names

    def resolve(self, available: Mapping[str, Any], name: str, reading: scalars.Reading = scalars.as_typed) -> Any:
        """The variable's value, templated and plain. Ansible's errors are reworded, as they may quote a secret."""
        scan = self._scan(available, name)
        refuse(scan.problems)

        def template(given: Mapping[str, Any]) -> Any:
            return templating.with_filters(self._templar, _searching(given), _filters(reading)).template(scan.raw)

        try:
            value = scan.raw
            if scan.uses is not None:
                self._check_uses(available, scan.uses)
                limits.check(value := template(available))
                self._check_spellings(available, scan.uses, value, template)
            if self._checks_keys:
                repeats.check_value(value, self.sources)
            return as_typed.read(value, self.sources, reading)
        except AnsibleValueOmittedError:
            return None
        except AnsibleUndefinedVariable as error:
            raise PortsideError(_undefined(str(error))) from None
        except AnsibleError as error:
            raise _unreadable(error) from None

    def _check_uses(self, available: Mapping[str, Any], uses: Uses) -> None:
        """Refuse a {{ name }} that would print an object of Ansible's."""
        for name in sorted(uses.printed):
            is_keyword = name == "environment" and isinstance(available.get(name), list)  # the task's own
            if is_keyword or (name in _FUNCTIONS and name not in available):
                raise as_typed.not_a_variable(name)

    def _check_spellings(self, available: Mapping[str, Any], uses: Uses, value: Any, template: Template) -> None:
        """Refuse a template that makes text of a number or a time which YAML spells in another way, as 1.1 for 1.10.

        That shows when the template runs again, with the variable as it was typed.
        """
        for name in sorted(map(str, available) if uses.names & _INDIRECT else uses.names & available.keys()):
            if name not in _MAGIC and (typed := self._respelt(available, name)) is not None:
                with suppress(AnsibleError):  # it calculates with the number
                    other = template({**available, name: typed})
                    if _has_other_text(value, other) and not _has_other_text(value, template(available)):
                        raise PortsideError(
                            f"it makes text of {name}, in which YAML has read something as a number or a time, and so "
                            "spells it in another way. Put that in quotes."
                        )

    def _respelt(self, available: Mapping[str, Any], name: str) -> Any:
        """The raw variable with each such number or time as its text. None if it has none."""
        raw = available[name]
        if id(raw) not in self._as_text:
            is_sound = origins.of(raw) and not self._scan(available, name).problems
            self._as_text[id(raw)] = (raw, as_typed.respelt(raw, self.sources) if is_sound else None)
        return self._as_text[id(raw)][1]

    def _scan(self, available: Mapping[str, Any], name: str) -> _Scan:
        """Check a value's size and find its templates. This comes before templating, which would expand every alias."""
        if id(raw := available.get(name)) in self._scans:
            return self._scans[id(raw)]
        found: set[Uses] = set()
        problems: list[str] = []
        path = {name}

        def refers_to(text: str) -> Iterator[object]:
            if is_trusted_as_template(text) and (uses := templates.uses(text)):
                found.add(uses)
                for each in sorted((uses.names & available.keys()) - _MAGIC - path):
                    path.add(each)
                    yield available[each]
                    path.remove(each)

        with collecting(problems):
            limits.check(raw, refers_to)
        uses = reduce(or_, found) if found and not problems else None
        return self._scans.setdefault(id(raw), _Scan(raw, uses, problems))


def _has_other_text(one: object, other: object) -> bool:
    """Whether a text anywhere in `one` differs from the text in the same place of `other`."""
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return any(_has_other_text(one[key], other.get(key)) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return any(map(_has_other_text, one, other))
    return isinstance(one, str) and isinstance(other, str) and one != other


def _searching(available: Mapping[str, Any]) -> dict[str, Any]:
    """The variables, with lookups that also find a file where our settings do. Our playbooks' folder has none."""
    folders = [available.get("inventory_dir"), os.getcwd()]
    own = [folder for folder in folders if isinstance(folder, str) and os.path.isdir(folder)]
    return {**available, "ansible_search_path": [*available.get("ansible_search_path", []), *own]}


def _filters(reading: scalars.Reading) -> dict[str, Callable[[Any], Any]]:
    """from_yaml and from_yaml_all with the setting's own reading. What Ansible's return has no source to go back to."""

    def from_yaml_all(text: Any) -> Any:
        return documents.parse(as_typed.plain(text), reading) if isinstance(text, str) else text or []

    def from_yaml(text: Any) -> Any:
        first, *others = (from_yaml_all(text) or [None]) if isinstance(text, str) else [text]
        if others:
            raise PortsideError("from_yaml takes one document, and the text has several. Use from_yaml_all.")
        return first

    return {"from_yaml": from_yaml, "from_yaml_all": from_yaml_all}


def _undefined(said: str) -> str:
    missing = re.search(r"'(\w+)' is undefined|has no attribute '\w+'", said)
    is_fact = missing and re.match(r"ansible_(default_ipv|hostname|fqdn|nodename|all_ipv|en|eth)", missing[1] or "")
    fix = (
        f"No facts are gathered: leave it out, or give {PREFIX}node_address a CIDR."
        if is_fact
        else f"Define it, or load its file. {_UNSAFE}"
    )
    return f"it refers to something undefined{f': {missing[0]}' if missing else ''}. {fix}"


def _unreadable(error: AnsibleError) -> Exception:
    said, cause = str(error), error.__cause__
    while cause and not isinstance(cause, PortsideError):
        cause = cause.__cause__
    if isinstance(cause, PortsideError):  # of our own filters
        return cause
    if _DIFFERS in said:
        return DiffersByHostError()
    if re.search(r"(?i)decrypt|vault secret", said):
        return PortsideError(decryption.CANNOT_DECRYPT)
    if re.search(r"lookup plugin '(ansible\.builtin\.)?(file|template)' failed.*(Unable to access|not be found)", said):
        return PortsideError("Ansible cannot read the file that it looks up. Put it beside the inventory.")
    if re.search(r"lookup plugin '(ansible\.builtin\.)?template' failed", said):
        return PortsideError("Ansible cannot render its template file. Put other programs' braces in a raw block.")
    return PortsideError("Ansible cannot template it. Mark text with {{, {% or {# as !unsafe, or correct the template.")
