"""Plain values as people type them in YAML, INI or on the command line, turned into one form."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from ansible.module_utils.common.validation import check_type_bool, check_type_dict

from . import documents, limits, scalars
from .errors import PortsideError, about, not_one_of

Json = dict[str, Any]
# Paths, each with its new value, or with None to remove it.
Edits = Iterable[tuple[Sequence[str], Any]]
T = TypeVar("T")

# What word processors, chats and wikis do to text.
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"))
_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-")
_QUOTES = "'\"`\u2018\u2019\u201c\u201d\u201e"
_BULLET = re.compile(r"(?m)^[ \t]*- ")


def option(options: Mapping[str, Any], name: str, parse: Callable[[Any], T]) -> T | None:
    """The parsed option, or None where it was omitted."""
    if options.get(name) is None:
        return None
    return required(options, name, parse)


def required(options: Mapping[str, Any], name: str, parse: Callable[[Any], T]) -> T:
    """The parsed option. An error starts with the option's name."""
    with about(name):
        return parse(options.get(name))


def verbatim(value: object) -> str:
    """Text or a whole number as text, unchanged. Any other type is refused."""
    if isinstance(value, bool):
        raise PortsideError("expected text, not true or false, as YAML reads yes, no, on and off. Put it in quotes.")
    if not isinstance(value, (str, int)):
        raise PortsideError(f"expected text, not {_kind(value)}. Put the value in quotes.")
    if isinstance(value, str) and value.lstrip().startswith("$ANSIBLE_VAULT;"):
        raise PortsideError("it is still encrypted. Write !vault | in front of it, in a YAML file.")
    return str(value)


def text(value: object) -> str:
    """One value, without the list, the quotes and the invisible characters that came along with it."""
    if isinstance(value, list) and len(value) > 1:
        raise PortsideError(f"expected one value, not a list of {len(value)}. Keep one, or put it in quotes.")
    written = verbatim(value[0] if isinstance(value, list) and value else value).translate(_INVISIBLE).strip()
    quoted = re.fullmatch(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]", written)
    return quoted[1].strip() if quoted else written


def word(value: object) -> str:
    """Like `text`, for a name or a number: typographic dashes become hyphens."""
    return text(value).translate(_DASHES)


def line(value: object) -> str:
    """Like `text`, but it refuses line ends and control characters."""
    written = text(value)
    if not written.isprintable():
        raise PortsideError(f"{written!r} has a line end or a control character inside. Write it on one line.")
    return written


def local_path(value: object) -> str:
    """A path on the controller. A URL is refused, as s3://bucket/file would be written into a folder named s3:."""
    written = line(value)
    if re.match(r"[A-Za-z][\w+.-]*://", written):
        raise PortsideError("expected a path on the controller, not a URL. Upload or download the file yourself.")
    return written


def password(value: object) -> str:
    """A password as typed, spaces too. Only a final line end goes, as that comes from a file or a vault."""
    return verbatim(value).rstrip("\r\n")


def boolean(value: object) -> bool:
    try:
        return bool(check_type_bool(value if isinstance(value, (bool, float)) else text(value)))
    except (TypeError, PortsideError):
        raise PortsideError(f"{value!r} is neither true nor false. Write one of those.") from None


def one_of(*choices: str, off: str = "", on: str = "") -> Callable[[object], str]:
    """A parser for one of these words, in any case. `off` and `on` are the choices that false and true stand for."""
    spellings = {re.sub("[-_]", "", choice.lower()): choice for choice in choices}
    spellings.update(dict.fromkeys(("false", "no", "off"), off), **dict.fromkeys(("true", "yes", "on"), on))

    def parse(value: object) -> str:
        written = word(value) if isinstance(value, (str, list)) else str(value)
        if not (choice := spellings.get(re.sub("[-_ ]", "", written.lower()))):
            raise not_one_of(written, choices)
        return choice

    return parse


def items(value: object) -> list[Any]:
    """The entries of a list, of the lists that templates leave inside it, or one entry alone."""
    if isinstance(value, (list, tuple)):
        return [inner for item in value for inner in items(item)]
    return [] if value in (None, {}) else [value]


def words(value: object) -> list[str]:
    """A list, or a string that separates its items by commas, semicolons, bars or white space."""
    found = []
    for item in items(value):
        joined = without_bullets(word(item))
        bracketed = (
            joined.startswith("[") and joined.endswith("]") and (":" not in joined or re.search("[,'\"/]", joined))
        )
        if bracketed and not re.match(r"\[[0-9a-fA-F.]*:[0-9a-fA-F:.]*\]", joined):
            joined = joined[1:-1]  # INI and -e leave [a,b] as a string
        found += [each.strip(_QUOTES) for each in re.split(r"[\s,;|]+", joined)]
    return [each for each in found if each]


def without_bullets(written: str) -> str:
    """Remove the "- " marks from a YAML list that arrived as text, as from a vault."""
    return _BULLET.sub("", written) if written.startswith("- ") else written


def mapping(value: object, reading: scalars.Reading = scalars.as_typed) -> Json:
    """Parse a mapping, a list of mappings, or a text in YAML, JSON, Python or key=value form."""
    limits.check(value)
    found: Json = {}
    for item in items(value):
        for part in items(_read_mapping(text(item), reading) if isinstance(item, str) else item):
            if not isinstance(part, dict):
                raise PortsideError(f"expected a mapping of names to values, not {_kind(part)}. Write {{name: value}}.")
            if twice := [key for key in part if found.get(key, part[key]) != part[key]]:
                raise PortsideError(f"{twice[0]} is given twice, with different values. Keep one.")
            found.update(part)
    return found


def mapping_with(value: object, keys: Sequence[str], reading: scalars.Reading = scalars.as_typed) -> Json:
    """Like `mapping`, but it refuses any key but these."""
    found = mapping(value, reading)
    for key in map(str, found):
        if key not in keys:
            raise not_one_of(key, keys)
    return found


def _read_mapping(written: str, reading: scalars.Reading) -> object:
    is_pairs = re.match(r"[^\s={]+=", written)
    with suppress(ValueError, RecursionError):
        json.loads(written)
        return documents.parse(written, reading)
    if is_pairs or written.startswith("{"):
        with suppress(TypeError, ValueError, RecursionError, MemoryError):
            found = json.loads(json.dumps(check_type_dict(re.sub(r"\s", " ", written) if is_pairs else written)))
            limits.check(found)
            if not is_pairs:
                documents.check_keys(written)
                return found
            # Each pair goes on by itself too, so that one which a later pair has replaced is noticed.
            pairs = re.findall(r"""(?:^|(?<=[\s,]))([^\s,="']+)=([^\s,"'\\]*)(?=[\s,]|$)|"[^"]*"|'[^']*'""", written)
            return [found, *({key: value} for key, value in pairs if key in found)]
    return documents.parse(written, reading)


def duration(value: object) -> str:
    """Parse a duration as Go writes it, such as 90s or 24h."""
    written = text(value).lower().replace(" ", "")
    if written == "0":
        return "0s"
    if not re.fullmatch(r"([0-9]+[hms])+", written):
        raise PortsideError(f'"{text(value)}" is not a duration. Write 90s, 15m or 24h, or 0 for no end.')
    return written


def merged(base: Mapping[str, Any], extra: Mapping[str, Any]) -> Json:
    """A copy of `base` with `extra` laid over it. Mappings merge at every depth, and other values are replaced."""
    result = dict(base)
    for key, value in extra.items():
        both = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both else value
    return result


def patched(tree: Mapping[str, Any], edits: Edits) -> Json:
    """A copy with each edit's path set, or removed where its value is None.

    A mapping that loses its last key goes too: to the kubelet, `evictionHard: {}` means no limits at all.
    """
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
    """The paths of the values that differ between two documents."""
    first, second = dict(leaves(one)), dict(leaves(other))
    return sorted(path for path in {*first, *second} if first.get(path) != second.get(path))


def leaves(tree: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value that is not a mapping, with its path."""
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from leaves(value, (*path, key))
        else:
            yield (*path, key), value


def map_texts(change: Callable[[str], str], tree: Any) -> Any:
    """A copy of a document with `change` applied to each text in it. Keys stay as they are."""
    if isinstance(tree, dict):
        return {key: map_texts(change, value) for key, value in tree.items()}
    if isinstance(tree, list):
        return [map_texts(change, value) for value in tree]
    return change(tree) if isinstance(tree, str) else tree


def dig(tree: Any, *path: str, default: Any = None) -> Any:
    """The value at a path of keys, or `default` where it is missing or null."""
    for key in path:
        if not isinstance(tree, dict) or tree.get(key) is None:
            return default
        tree = tree[key]
    return tree


def nest(path: tuple[str, ...], value: Any) -> Json:
    """The value inside one mapping for each key: ("a", "b") gives {"a": {"b": value}}."""
    return {path[0]: nest(path[1:], value) if path[1:] else value}


def pretty(value: object) -> str:
    """Indented JSON with sorted keys, and a final line end."""
    return json.dumps(value, indent=2, sort_keys=True) + "\n"


def digest(written: str, length: int = 16) -> str:
    """The start of a text's SHA-256. Stored records and annotations hold these, so its form cannot change."""
    return hashlib.sha256(written.encode()).hexdigest()[:length]


def _kind(value: object) -> str:
    names = {bool: "true or false", float: "a number with a fraction", list: "a list", dict: "a mapping", str: "text"}
    return "nothing" if value is None else names.get(type(value), "a number")
