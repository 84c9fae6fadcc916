"""YAML and JSON documents, read as kubectl reads them.

PyYAML is imported on use, because check mode also runs on hosts that do not have it yet.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from types import SimpleNamespace
from typing import IO, Any, NoReturn

from . import limits, scalars
from .errors import MOST_PROBLEMS, PortsideError, refuse
from .masking import MASK

# Our loader's tag for a value that has neither quotes nor a tag of its own.
UNQUOTED = "tag:portside.k8s,unquoted"
_TEXT, _MERGE = "tag:yaml.org,2002:str", "tag:yaml.org,2002:merge"
# Files that are joined with cat each bring their own.
_BYTE_ORDER_MARKS = re.compile(r"(?m)(^---.*\n|\A)\ufeff|^\ufeff(?=---)")
# Causes that the parser's message does not name, and that an editor does not show.
_PASTED = {r"(?m)^ *\t": "a tab in its indentation", "\u00a0": "a no-break space", r"(?m)^```": "a Markdown fence"}
# What the parser takes a password for that starts with this sign.
_SIGNS = {"tag": "!", "alias": "*", "anchor": "&"}


def decode(data: bytes) -> str:
    """A file's bytes as text, without a byte order mark."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise PortsideError("the text is not UTF-8. Save it as UTF-8.") from None


def read(value: object, reading: scalars.Reading = scalars.as_kubectl) -> list[dict[str, Any]]:
    """The documents in a text, a mapping, or a list of either."""
    limits.check(value)
    found: list[Any] = []
    for item in value if isinstance(value, list) else [value]:
        for document in parse(item, reading) if isinstance(item, str) else [item]:
            found += document if isinstance(document, list) else [document]
    if not all(document is None or isinstance(document, dict) for document in found):
        raise PortsideError("expected YAML or JSON mappings, but found other text.")
    return [document for document in found if document is not None]


def dump(document: object) -> str:
    """One document as YAML. A text gets quotes if either PyYAML or Kubernetes would take it for something else."""
    yaml = _yaml()
    dumper: Any = type("Dumper", (yaml.SafeDumper,), {})
    dumper.add_implicit_resolver(UNQUOTED, SimpleNamespace(match=lambda text: scalars.as_kubectl(text) != text), None)
    return str(yaml.dump(document, Dumper=dumper, width=2**20))


def _yaml() -> Any:
    try:
        import yaml
    except ImportError:
        raise PortsideError("this host's Python has no PyYAML. Install python3-yaml, as node_prepare does.") from None
    return yaml


def parse(text: str, reading: scalars.Reading = scalars.as_kubectl, allows_repeats: bool = False) -> list[Any]:
    """All documents in a YAML or JSON text, whatever their type. No error quotes the text."""
    limits.check(text)
    text = _BYTE_ORDER_MARKS.sub(r"\1", text)
    if text.lstrip().startswith(("{", "[")):
        try:
            # YAML takes neither tabs nor surrogate pairs.
            text = "\n---\n".join(json.dumps(each, ensure_ascii=False) for each in _json_stream(text, reading))
        except RecursionError:
            limits.check_size(depth=limits.MAX_DEPTH + 1)
        except ValueError:
            pass  # YAML may start with a brace too, and its parser knows the line of a repeated key
    yaml = _yaml()
    loader = _loader(yaml, reading)
    try:
        _check_size(yaml, yaml.parse(text, Loader=loader))
        roots = list(yaml.compose_all(text, Loader=loader))
        refuse(() if allows_repeats else _repeats(roots))
        loaded = list(map(loader("").construct_document, roots))
        limits.check(loaded[0] if len(loaded) == 1 else loaded)
        return list(json.loads(json.dumps(loaded), parse_constant=_refuse_endless))
    except (yaml.YAMLError, TypeError, ValueError, LookupError, AttributeError) as error:  # the last two: bad !!tags
        # The error's own text quotes the line, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}: {_problem(error)}" if mark else ""
        raise PortsideError(f"the text is not valid YAML{where}.{unseen_causes(text)}") from None


def stream(file: IO[bytes]) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Each single value of a document that is too large to load, as text, with the keys and indexes that lead to it."""
    yaml = _yaml()
    # For each collection that is open: a list's next index, or a mapping's key, which is None while one is awaited.
    path: list[Any] = []

    def advance() -> None:
        if path:
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None

    try:
        for event in yaml.parse(file, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.CollectionStartEvent):
                path.append(0 if isinstance(event, yaml.SequenceStartEvent) else None)
                limits.check_size(depth=len(path))
            elif isinstance(event, yaml.CollectionEndEvent):
                path.pop()
                advance()
            elif isinstance(event, yaml.NodeEvent) and path and path[-1] is None:
                path[-1] = getattr(event, "value", "")
            elif isinstance(event, yaml.NodeEvent):
                yield tuple(path), getattr(event, "value", "")
                advance()
    except yaml.YAMLError:
        raise PortsideError("the text is not valid YAML.") from None


def compose(text: str) -> list[Any]:
    """PyYAML's node for each document of a text, with its line and column. Empty if the text is not YAML."""
    yaml = _yaml()
    with suppress(yaml.YAMLError, UnicodeError):
        return list(yaml.compose_all(text.encode(), Loader=_loader(yaml, scalars.as_typed)))
    return []


def nodes(roots: list[Any]) -> Iterator[Any]:
    """These nodes and all below them. Each comes once, however many aliases lead to it."""
    waiting, seen = roots[::-1], set()
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            yield node
            if node.id != "scalar":
                waiting += [part for each in node.value[::-1] for part in (each if node.id == "mapping" else [each])]


def repeated_keys(mapping: Any) -> Iterator[tuple[Any, Any]]:
    """Each key of a node that comes again with another value: the key's later node, and the value that is lost."""
    if mapping.id != "mapping":
        return
    first: dict[str, Any] = {}
    for key, value in mapping.value:
        if key.id == "scalar" and key.tag != _MERGE:
            # Two spellings of a number or a boolean are one key, to Ansible as to kubectl.
            name = scalars.key(key.value, scalars.as_kubectl) if key.tag == UNQUOTED else key.value
            lost = first.setdefault(name, value)
            if lost is not value and not (lost.id == "scalar" and lost.value == value.value):
                yield key, lost


def about_repeat(mapping: Any, key: Any) -> str:
    """The sentence on a repeated key. Two objects that run together are told by the line where the second starts."""
    names = [each for each, _ in mapping.value if each.value in ("apiVersion", "kind")]
    starts = [each for place, each in enumerate(names) if each.value in [other.value for other in names[:place][:2]]]
    if starts:
        key, fix = starts[0], "Put --- between two objects, or a dash before each in a list."
    elif [each.value for each, _ in mapping.value].count(key.value) > 1:
        fix = "Keep one."
    else:
        fix = "YAML reads it and an earlier key as the same number or boolean. Put both in quotes."
    return f'line {key.start_mark.line + 1} repeats the key "{key.value}", and only the last would count. {fix}'


def check_keys(text: str) -> None:
    """Refuse a repeated key in a text that another parser reads."""
    refuse(_repeats(compose(text)))


def _repeats(roots: list[Any]) -> Iterator[str]:
    found = (about_repeat(node, key) for node in nodes(roots) for key, _ in repeated_keys(node))
    return islice(found, MOST_PROBLEMS)


def _refuse_endless(_: str) -> NoReturn:
    raise PortsideError("it holds something that is read as an endless number. Put it in quotes.")


def _problem(error: Exception) -> str:
    """The parser's complaint, without what it quotes of the text."""
    said = str(getattr(error, "problem", ""))
    if tag := re.search(r"tag '(!vault|!unsafe)'", said):
        return f"{tag[1]} is for Ansible's own files. This one is not templated, and may be encrypted as a whole"
    if "unhashable key" in said:
        return "a value starts with {{, and this text is not templated. Put it in quotes, or use a template lookup"
    for word, sign in _SIGNS.items():
        if re.search(rf"\b{word}\b", said):
            return f"a value starts with {sign}, which YAML reads as its {word}. Put the value in quotes"
    return re.sub(r"""(found|character|but got) (?!'<)['"].*['"]""", rf"\1 {MASK}", said)


def unseen_causes(text: str) -> str:
    """Sentences on what a text has that breaks YAML and is hard to see, such as a tab. Empty for none."""
    return "".join(f" It has {name}." for pattern, name in _PASTED.items() if re.search(pattern, text))


def _json_stream(text: str, reading: scalars.Reading) -> Iterator[Any]:
    """One value after another, as jq prints them."""

    def distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise ValueError
        return found

    decoder = json.JSONDecoder(parse_float=reading, object_pairs_hook=distinct)
    end, word = 0, re.compile(r"\S")
    while start := word.search(text, end):
        document, end = decoder.raw_decode(text, start.start())
        yield document


def _loader(yaml: Any, reading: scalars.Reading) -> Any:
    """A YAML loader that leaves the meaning of each value without quotes to `reading`."""
    base = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

    def as_key(node: Any) -> Any:
        return yaml.ScalarNode(_TEXT, scalars.key(node.value, reading)) if node.tag == UNQUOTED else node

    def construct_mapping(loader: Any, node: Any, deep: bool = False) -> Any:
        loader.flatten_mapping(node)
        node.value = [(as_key(key), value) for key, value in node.value]
        return base.construct_mapping(loader, node, deep)

    loader: Any = type("Loader", (base,), {"yaml_implicit_resolvers": {}, "construct_mapping": construct_mapping})
    for tag, pattern in ((_MERGE, "<<$"), (UNQUOTED, "")):
        loader.add_implicit_resolver(tag, re.compile(pattern), None)
        loader.add_constructor(tag, lambda _, node: reading(node.value))
    return loader


def _check_size(yaml: Any, events: Any) -> None:
    """Refuse a text that its aliases would make too large or too deep, without expanding them."""
    total = 0
    anchored: dict[str, int] = {}
    opened: list[tuple[str, int]] = []
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            anchored[anchor] = total - start
        total += anchored.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        limits.check_size(total, depth=len(opened))
