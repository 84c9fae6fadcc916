"""What a template does with variables, as far as its text tells."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import jinja2
from jinja2 import nodes

_MARKS = re.compile(r"\{[{%#]")
# These make text of a number, and these hand it on as it is.
_TO_TEXT = ("string", "b64encode", "urlencode", "quote", "trim", "lower", "upper", "replace")
_PASSING = ("default", "d", "mandatory")
Path = tuple[str, ...]


@dataclass(frozen=True)
class Uses:
    # Its variables and functions, and the names of its keyword arguments.
    names: frozenset[str] = frozenset()
    # The variables that are all of a {{ }}.
    printed: frozenset[str] = frozenset()
    # The variables, or keys of theirs, that become text or a part of one.
    in_text: frozenset[Path] = frozenset()

    def __or__(self, other: Uses) -> Uses:
        return Uses(self.names | other.names, self.printed | other.printed, self.in_text | other.in_text)


def uses(text: str) -> Uses | None:
    """None if the text is no template. One that cannot be parsed may reach any variable, as through `vars`."""
    if not _MARKS.search(text):
        return None
    try:
        tree = jinja2.Environment().parse(text)
    except (jinja2.TemplateError, RecursionError, ValueError):
        return Uses(frozenset({"vars"}))
    own = {node.name for node in tree.find_all(nodes.Name) if node.ctx != "load"}
    outputs = [node for output in tree.find_all(nodes.Output) for node in output.nodes]
    in_text = [
        *(outputs if len(outputs) > 1 else ()),
        *(part for node in tree.find_all(nodes.Concat) for part in node.nodes),
        *(node.node for node in tree.find_all(nodes.Filter) if node.name.rpartition(".")[2] in _TO_TEXT),
    ]
    names = {node.name for node in tree.find_all(nodes.Name)} | {node.key for node in tree.find_all(nodes.Keyword)}
    return Uses(
        frozenset(names),
        frozenset(node.name for node in outputs if isinstance(node, nodes.Name)) - own,
        frozenset(path for node in in_text for path in _path(node) if path[0] not in own),
    )


def _path(node: nodes.Node | None) -> Iterator[Path]:
    """The variable and the keys of an expression such as app.tag. Nothing for any other."""
    if isinstance(node, nodes.Name):
        yield (node.name,)
    elif isinstance(node, nodes.Getattr):
        yield from ((*path, node.attr) for path in _path(node.node))
    elif isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
        yield from ((*path, str(node.arg.value)) for path in _path(node.node))
    elif isinstance(node, nodes.Filter) and node.name in _PASSING:
        yield from _path(node.node)
