"""A node's labels and taints, as people type them, turned into the form that Kubernetes stores."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..base import documents, scalars, values
from ..base.errors import PortsideError, about, each, not_one_of, suggestion
from ..base.values import Json

CONTROL_PLANE = "node-role.kubernetes.io/control-plane"
_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?")
_NAME_RULE = 'up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end'
_DOMAIN = re.compile(r"[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*")
_EFFECTS = {effect.lower(): effect for effect in ("NoSchedule", "PreferNoSchedule", "NoExecute")}
_TAINT_FIELDS = ("key", "value", "effect")


def labels(value: object) -> dict[str, str]:
    """Parse labels: a mapping, key=value words, or a list of either."""
    found: dict[str, str] = {}

    def add(pair: tuple[object, object]) -> None:
        key = _key(pair[0])
        with about(key):
            text = _value(pair[1])
            if found.setdefault(key, text) != text:
                raise PortsideError(f'it is given twice, as "{found[key]}" and "{text}". Keep one.')

    each(lambda entry: each(add, _as_labels(entry).items()), _entries(value))
    return found


def taints(value: object) -> list[Json]:
    """Parse taints: key=value:Effect words, or mappings with those three fields."""
    found: dict[str, Json] = {}
    for taint in each(_taint, _entries(value)):
        if taint_name(taint) in found:
            raise PortsideError(f"{taint_name(taint)} is given twice. A node has one taint for each key and effect.")
        found[taint_name(taint)] = taint
    return list(found.values())


def taint_name(taint: Json) -> str:
    """KEY:EFFECT, which tells a taint from the node's others."""
    return f"{taint['key']}:{taint['effect']}"


def _entries(value: object) -> list[str | Mapping[Any, object]]:
    found: list[str | Mapping[Any, object]] = []
    for item in values.items(value):
        if isinstance(item, Mapping):
            found.append(item)
        elif isinstance(item, str):
            # INI and -e leave a list or a mapping as text.
            inner = item.strip().removeprefix("[").removesuffix("]").strip()
            mappings = re.findall(r"\{[^{}]*\}", inner)
            if mappings and not re.sub(r"\{[^{}]*\}|[\s,]", "", inner):
                found += filter(None, (values.mapping(part, scalars.as_label) for part in mappings))
            elif re.match(r"(- )?[^\s:=]+: ", inner):
                parsed = documents.parse(inner, scalars.as_label)
                found += _entries([part for part in parsed if part != inner] or values.words(inner))
            else:
                found += values.words(inner)
        else:
            raise PortsideError("expected a mapping, text, or a list of either.")
    return found


def _as_labels(entry: str | Mapping[Any, object]) -> Mapping[Any, object]:
    if isinstance(entry, Mapping):
        return entry
    key, equals, value = entry.partition("=")
    if not equals:
        raise PortsideError(f'"{entry}" is not a label. Write key=value, or key= for an empty value.')
    return {key: value}


def _split_taint(word: str) -> Mapping[Any, object]:
    if word.endswith("-"):
        raise PortsideError(f'"{word}" is how kubectl removes a taint. Here, leave it out of the list.')
    pair, colon, effect = word.rpartition(":")
    if not colon:
        raise PortsideError(f'"{word}" is not a taint. Write key=value:NoSchedule or key:NoSchedule.')
    key, _, value = pair.partition("=")
    return {"key": key, "value": value, "effect": effect}


def _taint(entry: str | Mapping[Any, object]) -> Json:
    given = entry if isinstance(entry, Mapping) else _split_taint(entry)
    for name in map(_text, given):
        if name not in _TAINT_FIELDS:
            fix = suggestion(name, _TAINT_FIELDS) or " As text, a taint has no space: key=value:NoSchedule."
            raise PortsideError(f'"{name}" is not one of {", ".join(_TAINT_FIELDS)}.{fix}')
    fields = {_text(name): value for name, value in given.items()}
    key = _key(fields.get("key"))
    with about(key):
        effect, value = _text(fields.get("effect")), _value(fields.get("value"))
        if effect.lower() not in _EFFECTS:
            raise PortsideError(f"the effect {not_one_of(effect, _EFFECTS.values())}")
    return {"key": key, **({"value": value} if value else {}), "effect": _EFFECTS[effect.lower()]}


def _key(given: object) -> str:
    key = _text(given)
    prefix, slash, name = key.rpartition("/")
    if slash and not (len(prefix) <= 253 and _DOMAIN.fullmatch(prefix)):
        raise PortsideError(f'"{key}" is not a key. Before its one "/" comes a lower-case domain, as in example.com/a.')
    if not _NAME.fullmatch(name):
        raise PortsideError(f'"{key}" is not a key. Its name has {_NAME_RULE}.')
    return key


def _value(given: object) -> str:
    text = _text(given)
    if text and not _NAME.fullmatch(text):
        raise PortsideError(f'"{text}" is not a value. A value is empty, or has {_NAME_RULE}.')
    return text


def _text(given: object) -> str:
    if isinstance(given, bool):
        return str(given).lower()
    if isinstance(given, (dict, list, tuple)):
        raise PortsideError("expected one value, not a list or a mapping.")
    try:
        return "" if given is None else values.word(str(given))
    except ValueError:  # Python refuses to print thousands of digits
        raise PortsideError("the number is too long.") from None
