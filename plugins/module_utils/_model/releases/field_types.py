"""The types of the fields in kubeadm's documents, because INI, -e and templates retype values and Go forgives none."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..base import values
from ..base.errors import PortsideError, about, each
from ..base.values import Json
from .field_table import FIELDS

# By a field's name, where its type in Go does not say enough.
FINER_TYPES = {
    "flushFrequency": "duration or nanoseconds",
    **dict.fromkeys(("imageTag", "showHiddenMetricsForVersion"), "version"),
    "token": "text",
    "value": "label",
    "description": "prose",
    **dict.fromkeys(("evictionHard", "evictionSoft", "evictionMinimumReclaim"), "amounts by name"),
    **dict.fromkeys(("systemReserved", "kubeReserved"), "amounts by name"),
    "containerLogMaxSize": "amount",
    "evictionSoftGracePeriod": "durations by name",
}
# Other modules normalise these.
UNTOUCHED = re.compile(
    r"""\.( extraArgs | kubeletExtraArgs | extraVolumes | extraEnvs | certSANs | networking\.\w+ | kubernetesVersion
          | controlPlaneEndpoint | clusterName | nodeRegistration\.name | advertiseAddress
          | bootstrapToken\.(token|apiServerEndpoint|caCertHashes) )$""",
    re.VERBOSE,
)
_DECIMAL = r"([0-9]+(\.[0-9]*)?|\.[0-9]+)"
_LARGEST = 2**64

Convert = Callable[[Any], Any]


def coerced(kind: str, body: Json) -> Json:
    """A copy in which each known field has the type that Go expects. Unknown keys and nulls are left to kubeadm."""
    return _object(kind, kind, body) if kind in FIELDS else body


def type_of(place: str) -> str:
    """The type of the field at a dotted path that starts with the document's kind."""
    parent, _, name = place.rpartition(".")
    return FINER_TYPES.get(name, FIELDS[parent][name])


def _field(place: str, path: str, value: Any) -> Any:
    """A field's value in its right type. `place` is its dotted path, and `path` has the positions in lists too."""
    if value is None or UNTOUCHED.search(place):
        return value
    if (type_ := type_of(place)) == "objects":
        if not isinstance(value, list):
            raise PortsideError(f"{path}: expected a list of mappings. Write it like [{{{_example(place)}: ...}}].")
        paths = {f"{path}[{index}]": entry for index, entry in enumerate(value)}
        return each(lambda at: None if paths[at] is None else _object(place, at, paths[at]), paths)
    if place in FIELDS:
        return _object(place, path, value)
    if type_ in _BY_NAME:
        return _mapping(path, value, "name", lambda key, inner: _leaf(f"{path}.{key}", _BY_NAME[type_], inner))
    return _leaf(path, _PLAIN[type_], value)


def _object(place: str, path: str, value: Any) -> Json:
    def convert(key: Any, inner: Any) -> Any:
        return _field(f"{place}.{key}", f"{path}.{key}", inner) if key in FIELDS[place] else inner

    return _mapping(path, value, _example(place), convert)


def _example(place: str) -> str:
    return next(iter(FIELDS[place])) if "." in place else "name"


def _mapping(path: str, value: Any, example: str, convert: Callable[[Any, Any], Any]) -> Json:
    if not isinstance(value, dict):
        raise PortsideError(f"{path}: expected a mapping. Write it like {{{example}: ...}}.")
    return dict(each(lambda key: (key, convert(key, value[key])), value))


def _leaf(path: str, convert: Convert, value: Any) -> Any:
    with about(path):
        return None if value is None else convert(value)


def _as_text(value: object, expected: str) -> str:
    """The text of a value that should be a number, a boolean or a duration."""
    if isinstance(value, str):
        return values.word(value)
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < _LARGEST):
        return str(value).lower()
    raise PortsideError(f"expected {expected}. Write one plain value.")


def _integer(value: object) -> int:
    written = _as_text(value, "a whole number").replace("_", "")
    if re.fullmatch("0x[0-9a-fA-F]{1,15}", written):
        return int(written, 16)
    if not (match := re.fullmatch(r"([-+]?[0-9]{1,19})(\.0*)?", written)):
        raise PortsideError(f'"{written}" is not a whole number. Write only digits, with no unit.')
    return int(match[1])


def _number(value: object) -> float:
    written = _as_text(value, "a number")
    with suppress(PortsideError):
        return value if isinstance(value, float) and math.isfinite(value) else _integer(written)
    if not re.fullmatch(rf"[-+]?{_DECIMAL}([eE][-+]?[0-9]+)?", written) or not math.isfinite(float(written)):
        raise PortsideError(f'"{written}" is not a number. Write it like 0.9.')
    return float(written)


def _boolean(value: object) -> bool:
    return values.boolean(value if isinstance(value, float) else _as_text(value, "true or false"))


def _duration(value: object) -> str:
    written = _as_text(value, "a duration")
    if re.fullmatch(rf"[-+]?(0|({_DECIMAL}(ns|[u\u00b5\u03bcm]?s|m|h))+)", written):
        return written if isinstance(value, str) else "0s"
    if not re.fullmatch(_DECIMAL, written):
        raise PortsideError(f'"{written}" is not a duration. Write it like 90s, 15m or 48h; there are no days.')
    if float(written):
        raise PortsideError(f'"{written}" has no unit. Write {written}s for seconds, {written}m or {written}h.')
    return "0s"


def _duration_or_nanoseconds(value: object) -> object:
    with suppress(PortsideError):
        return value if value == "0" else _integer(value)
    return _duration(value)


def _prose(value: object) -> str:
    """Text as it is. No error quotes the value, as tokens, keys and headers are text."""
    if isinstance(value, int) and abs(value) >= _LARGEST:
        raise PortsideError("expected text, not a number. Put the value in quotes.")
    return str(value) if isinstance(value, float) and math.isfinite(value) else values.verbatim(value)


def _text(value: object) -> str:
    return _prose(value).strip()


def _version(value: object) -> str:
    """A version as text. A number with a fraction is refused, as YAML reads 1.30 as 1.3."""
    return values.verbatim(value) if isinstance(value, float) else _text(value)


def _label(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else _text(value)


def _amount(value: object) -> str:
    written = _text(value)
    if written and not re.fullmatch(rf"[-+]?{_DECIMAL}([eE][-+]?[0-9]+|[numkMGTPE%]|[KMGTPE]i)?", written):
        raise PortsideError(f'"{written}" is not a quantity. Write it like 500Mi, 250m for cpu, or 10% for a limit.')
    return written


def _list_of(convert: Convert, split: Callable[[str], list[str]] = values.words) -> Convert:
    def parse(value: object) -> list[Any]:
        if isinstance(value, dict):
            raise PortsideError("expected a list, not a mapping. Write it like [a, b].")
        entries = value if isinstance(value, list) else split(value) if isinstance(value, str) else [value]
        return each(lambda entry: None if entry is None else convert(entry), entries)

    return parse


def _same(value: object) -> object:
    return value


_PLAIN: dict[str, Convert] = {
    "integer": _integer,
    "number": _number,
    "boolean": _boolean,
    "duration": _duration,
    "duration or nanoseconds": _duration_or_nanoseconds,
    "text": _text,
    "version": _version,
    "label": _label,
    "amount": _amount,
    "prose": _prose,
    "words": _list_of(_text),
    "integers": _list_of(_integer),
    "any": _same,
}
_BY_NAME: dict[str, Convert] = {
    "labels by name": _label,
    "amounts by name": _amount,
    "durations by name": _duration,
    "booleans by name": _boolean,
    "quantities by name": _same,
    # A header's value may have a comma in it.
    "headers": _list_of(_label, lambda whole: [whole]),
}
