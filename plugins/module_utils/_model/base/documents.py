"""YAML and JSON documents, read as kubectl reads them.

PyYAML is imported on use, because check mode also runs on hosts that do not have it yet.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from . import limits
from .errors import PortsideError
from .masking import MASK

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


def read(value: object) -> list[dict[str, Any]]:
    """The documents in a text, a mapping, or a list of either."""
    limits.check(value)
    found: list[Any] = []
    for item in value if isinstance(value, list) else [value]:
        for document in parse(item) if isinstance(item, str) else [item]:
            found += document if isinstance(document, list) else [document]
    if not all(document is None or isinstance(document, dict) for document in found):
        raise PortsideError("expected YAML or JSON mappings, but found other text.")
    return [document for document in found if document is not None]


def dump(document: object) -> str:
    """One document as YAML."""
    return str(_yaml().safe_dump(document, sort_keys=True, width=2**20))


def _yaml() -> Any:
    try:
        import yaml
    except ImportError:
        raise PortsideError("this host's Python has no PyYAML. Install python3-yaml, as node_prepare does.") from None
    return yaml


def parse(text: str) -> list[Any]:
    """All documents in a YAML or JSON text, whatever their type. No error quotes the text."""
    limits.check_size(length=len(text))
    if text.lstrip().startswith(("{", "[")):
        try:
            # YAML takes neither tabs nor surrogate pairs.
            text = "\n---\n".join(json.dumps(document, ensure_ascii=False) for document in _json_stream(text))
        except RecursionError:
            limits.check_size(depth=limits.MAX_DEPTH + 1)
        except ValueError:
            pass  # YAML may start with a brace too
    yaml = _yaml()
    loader = _loader(yaml)
    try:
        _check_size(yaml, yaml.parse(text, Loader=loader))
        loaded = list(yaml.load_all(text, Loader=loader))
        limits.check(loaded[0] if len(loaded) == 1 else loaded)
        return list(json.loads(json.dumps(loaded)))
    except (yaml.YAMLError, TypeError, ValueError, LookupError, AttributeError) as error:  # the last two: bad !!tags
        # The error's own text quotes the line, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}: {_problem(error)}" if mark else ""
        raise PortsideError(f"the text is not valid YAML{where}.{unseen_causes(text)}") from None


def _problem(error: Exception) -> str:
    """The parser's complaint, without what it quotes of the text."""
    said = str(getattr(error, "problem", ""))
    for word, sign in _SIGNS.items():
        if re.search(rf"\b{word}\b", said):
            return f"a value starts with {sign}, which YAML reads as its {word}. Put the value in quotes"
    return re.sub(r"""(found|character|but got) (?!'<)['"].*['"]""", rf"\1 {MASK}", said)


def unseen_causes(text: str) -> str:
    """Sentences on what a text has that breaks YAML and is hard to see, such as a tab. Empty for none."""
    return "".join(f" It has {name}." for pattern, name in _PASTED.items() if re.search(pattern, text))


def _json_stream(text: str) -> Iterator[Any]:
    """One value after another, as jq prints them."""
    end, word = 0, re.compile(r"\S")
    while start := word.search(text, end):
        document, end = json.JSONDecoder().raw_decode(text, start.start())
        yield document


def _loader(yaml: Any) -> Any:
    """A YAML loader that keeps dates, "=" and 80:30 as text, as Kubernetes does."""
    base = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    resolvers = {
        first: [
            (tag, re.compile(f"(?!.*:)(?:{pattern.pattern})", pattern.flags))
            for tag, pattern in candidates
            if not tag.endswith((":timestamp", ":value"))
        ]
        for first, candidates in base.yaml_implicit_resolvers.items()
    }
    return type("KubernetesLoader", (base,), {"yaml_implicit_resolvers": resolvers})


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
