"""Plain values as people type them in YAML, INI or on the command line, turned into one form."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from ansible.module_utils.common.validation import check_type_bool, check_type_dict

from .errors import PortsideError, about, suggestion

Json = dict[str, Any]
# Paths, each with its new value, or with None to remove it.
Edits = Iterable[tuple[Sequence[str], Any]]
T = TypeVar("T")


def option(options: Mapping[str, Any], name: str, parse: Callable[[Any], T]) -> T | None:
    """The parsed option, or None where it was omitted."""
    if options.get(name) is None:
        return None
    return required(options, name, parse)


def required(options: Mapping[str, Any], name: str, parse: Callable[[Any], T]) -> T:
    with about(name):
        return parse(options.get(name))


def verbatim(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, (str, int)):
        raise PortsideError(f"expected text, not {_kind(value)}. Put the value in quotes.")
    return str(value)


def text(value: object) -> str:
    return verbatim(value).strip()


def password(value: object) -> str:
    """Raw, spaces too. A final line end comes from a file or a vault, and is never meant."""
    return verbatim(value).rstrip("\r\n")


def boolean(value: object) -> bool:
    try:
        return bool(check_type_bool(value))
    except TypeError:
        raise PortsideError(f"{value!r} is neither true nor false.") from None


def one_of(*choices: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        word = str(value).strip().lower()
        if word not in choices:
            raise PortsideError(f'"{value}" is not one of {", ".join(choices)}.{suggestion(word, choices)}')
        return word

    return parse


def words(value: object) -> list[str]:
    """A list, or a string that separates its items by commas, semicolons or white space."""
    found = []
    for item in value if isinstance(value, (list, tuple)) else [value]:
        joined = "" if item is None else text(item)
        bracketed = (
            joined.startswith("[") and joined.endswith("]") and (":" not in joined or re.search("[,'\"]", joined))
        )
        if bracketed and not re.match(r"\[[0-9a-fA-F.]*:[0-9a-fA-F:.]*\]", joined):
            joined = joined[1:-1]  # INI and -e leave [a,b] as a string
        found += [word.strip("'\"") for word in re.split(r"[\s,;]+", joined)]
    return [word for word in found if word]


def mapping(value: object) -> Json:
    try:
        return dict(check_type_dict(value))
    except (TypeError, ValueError):
        raise PortsideError(f"expected a mapping of names to values, not {_kind(value)}.") from None


def duration(value: object) -> str:
    written = text(value)
    if written == "0":
        return "0s"
    if not re.fullmatch(r"([0-9]+[hms])+", written):
        raise PortsideError(f'"{written}" is not a duration. Write 90s, 15m or 24h, or 0 for no end.')
    return written


def merged(base: Mapping[str, Any], extra: Mapping[str, Any]) -> Json:
    """Mappings merge at every depth; anything else in `extra` replaces what `base` has."""
    result = dict(base)
    for key, value in extra.items():
        both = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both else value
    return result


def patched(tree: Mapping[str, Any], edits: Edits) -> Json:
    """A mapping that loses its last key goes too: to the kubelet, `evictionHard: {}` means no limits at all."""
    result = dict(tree)
    for (key, *rest), value in edits:
        if rest:
            had = result[key] if isinstance(result.get(key), dict) else {}
            if (inner := patched(had, [(rest, value)])) == had:
                continue
            value = inner or None
        if value is None:
            result.pop(key, None)
        else:
            result[key] = value
    return result


def differing_paths(one: Mapping[str, Any], other: Mapping[str, Any]) -> list[tuple[str, ...]]:
    first, second = dict(leaves(one)), dict(leaves(other))
    return sorted(path for path in {*first, *second} if first.get(path) != second.get(path))


def leaves(tree: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from leaves(value, (*path, key))
        else:
            yield (*path, key), value


def dig(tree: Any, *path: str, default: Any = None) -> Any:
    for key in path:
        if not isinstance(tree, dict) or tree.get(key) is None:
            return default
        tree = tree[key]
    return tree


def nest(path: tuple[str, ...], value: Any) -> Json:
    return {path[0]: nest(path[1:], value) if path[1:] else value}


def pretty(value: object) -> str:
    return json.dumps(value, indent=2, sort_keys=True) + "\n"


def _kind(value: object) -> str:
    names = {bool: "true or false", float: "a number with a fraction", list: "a list", dict: "a mapping", str: "text"}
    return "nothing" if value is None else names.get(type(value), "a number")
