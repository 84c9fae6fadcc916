"""What a template does with variables, as far as its text tells."""

from __future__ import annotations

import re
from dataclasses import dataclass

import jinja2
from jinja2 import nodes

_MARKS = re.compile(r"\{[{%#]")


@dataclass(frozen=True)
class Uses:
    # Its variables and functions, and the names of its keyword arguments.
    names: frozenset[str] = frozenset()
    # The variables that are all of a {{ }}.
    printed: frozenset[str] = frozenset()

    def __or__(self, other: Uses) -> Uses:
        return Uses(self.names | other.names, self.printed | other.printed)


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
    names = {node.name for node in tree.find_all(nodes.Name)} | {node.key for node in tree.find_all(nodes.Keyword)}
    return Uses(frozenset(names), frozenset(node.name for node in outputs if isinstance(node, nodes.Name)) - own)
