"""Add the hardening profile to the settings. What the user has set wins, with a warning that names the control."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...module_utils._model.base.errors import PREFIX, PortsideError
from ...module_utils._model.base.values import Json, dig
from ...module_utils._model.control_plane import components, pod_files, static_pod
from ...module_utils._model.hardening import cis
from .inventory import Inventory

_PODS = {each.args_option: each for each in components.ALL}
_FILES, _KUBELET = "control_plane_files", "kubelet_config"


def apply(inventory: Inventory) -> None:
    """Add the profile's flags, fields and files to the cluster's settings."""
    cluster, problems = inventory.cluster, inventory.problems
    if cluster["hardening"] == "none":
        return
    given = _with_extra_args(cluster)
    if "encrypt_secrets" not in inventory.given:
        del given["encrypt_secrets"]
    problems.extend(warnings=_departures(given))
    for host, own in inventory.hosts.items():
        of_node = _departures({_KUBELET: own[f"node_{_KUBELET}"]})
        problems.extend(warnings=(each.replace(_KUBELET, f"node_{_KUBELET}") for each in of_node), host=host)
    for rule in (each for each in cis.SETS if _value(given, each.setting, each.name) is None):
        if not _obstacle(given, rule):
            added = {rule.name: _in_its_form(rule), **cluster[rule.setting]} if rule.name else rule.value
            cluster[rule.setting] = added
    cluster[_FILES] = added_to(_FILES, cluster[_FILES], cluster)


def added_to(setting: str, given: Any, cluster: Json) -> Any:
    """A setting as the user has given it, with what `apply` has added to it in the settings `cluster`."""
    if cluster["hardening"] == "none":
        return given
    taken = [each for each in cis.SETS if each.name and cluster[each.setting].get(each.name) == _in_its_form(each)]
    if setting == _FILES:
        paths = [each.value for each in taken if each.value not in (file["dest"] for file in given)]
        ours = [{"dest": path, "content": content} for path, content in cis.FILES.items() if path in paths]
        return [*given, *pod_files.supplied(ours)]
    added = {each.name: _in_its_form(each) for each in taken if each.setting == setting}
    return {**added, **given} if added else given


def _departures(given: Json) -> Iterator[str]:
    """A warning for each control in which the user's settings differ from the profile."""

    def warning(subject: str, effect: str, control: str) -> str:
        return f"{subject} {effect}. Your setting wins, so CIS control {control} is yours to meet."

    replaced = [file["dest"] for file in given.get(_FILES, [])]
    for rule in cis.SETS:
        own, subject = _value(given, rule.setting, rule.name), f"{PREFIX}{rule.setting}: {rule.name}".rstrip(": ")
        if own not in (None, _text(rule.value)):
            yield warning(subject, f"differs from the hardening profile's {_text(rule.value)}", rule.control)
        elif own is None and (obstacle := _obstacle(given, rule)):
            yield warning(obstacle, f"rules out the hardening profile's {rule.name or rule.setting}", rule.control)
        elif rule.value in replaced:
            yield warning(f"{PREFIX}{_FILES}: {rule.value}", "replaces the hardening profile's file", rule.control)
    for expected in cis.EXPECTS:
        if _matches(_value(given, expected.setting, expected.name), expected.failing):
            subject = f"{PREFIX}{expected.setting}: {expected.name}"
            yield warning(subject, "departs from the hardening profile", expected.control)


def _in_its_form(rule: cis.Sets) -> Any:
    """The rule's value as its setting has it once it is parsed."""
    return [rule.value] if rule.setting in _PODS else rule.value


def _with_extra_args(cluster: Json) -> Json:
    """The settings, with the flags of cluster_config among those of each component."""
    found = dict(cluster)
    for setting, component in _PODS.items():
        with suppress(PortsideError):  # the check of that document reports it
            found[setting] = {**static_pod.extra_flags(cluster["cluster_config"], component), **cluster[setting]}
    return found


def _value(given: Json, setting: str, name: str) -> str | None:
    """A flag, a dotted field or a whole setting as text. None if the user has not set it."""
    value = dig(given, setting, *filter(None, name.split(".")))
    return None if value is None else _text(value)


def _text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _matches(value: str | None, pattern: str) -> bool:
    return value is not None and bool(re.fullmatch(pattern, value, re.IGNORECASE))


def _obstacle(given: Json, rule: cis.Sets) -> str | None:
    """The flag or field of the user's beside which the rule cannot work."""
    places = (place for place, pattern in rule.unless.items() if _matches(_value(given, *place.split()), pattern))
    return next((PREFIX + place.replace(" ", ": ") for place in places), None)
