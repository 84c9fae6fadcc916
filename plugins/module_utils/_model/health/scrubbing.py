"""What a support bundle loses beyond its secrets, as it leaves the site: annotations, and whatever may encode one."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..base import masking
from ..base.values import map_texts

_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{4,}={0,2}")
_KEY_MATERIAL = re.compile(r"(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{60,}={0,2}|[A-Za-z0-9+/]{43}=)")


def document(tree: Any) -> Any:
    """A Kubernetes object or a configuration, masked, and with only the names of its annotations."""
    return masking.tree(_without_annotations(tree))


class Scrubber:
    """Masks a log, in which the given secrets may also stand in base64."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._known = {each for each in secrets if each.strip("* ")}
        self._encoded = {core for each in [*self._known, "PRIVATE KEY-----"] for core in _base64_cores(each)}

    def within(self, tree: Any) -> Any:
        """A copy of a document with each text in it masked."""
        return map_texts(self, tree)

    def __call__(self, text: str) -> str:
        if cores := [core for core in self._encoded if core in text]:
            text = _BASE64.sub(lambda run: masking.MASK if any(core in run[0] for core in cores) else run[0], text)
        text = masking.text(text, self._known, is_log=True)
        # Digests and container IDs are in lower case, and stay.
        return _KEY_MATERIAL.sub(lambda run: run[0] if run[0] == run[0].lower() else masking.MASK, text)


def _without_annotations(tree: Any, name: str = "") -> Any:
    """The object without managedFields, and with the values of its annotations masked."""
    if isinstance(tree, list):
        return list(map(_without_annotations, tree))
    if not isinstance(tree, dict):
        return tree
    if name == "annotations":
        return dict.fromkeys(tree, masking.MASK)
    return {key: _without_annotations(value, key) for key, value in tree.items() if key != "managedFields"}


def _base64_cores(secret: str) -> Iterator[str]:
    """What base64 makes of it, at each of the three offsets, without the characters that its neighbours change."""
    raw = secret.encode(errors="replace")
    for offset in range(3):
        whole = base64.b64encode(bytes(offset) + raw).decode()
        core = whole[(0, 2, 3)[offset] : (offset + len(raw)) * 4 // 3]
        if len(core) >= 6:
            yield from (core, core.replace("+", "-").replace("/", "_"))
