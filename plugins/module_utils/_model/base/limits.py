"""How large and how deep a setting or a manifest may be."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain

from .errors import PortsideError

MAX_BYTES = 32 * 2**20
MAX_DEPTH = 100
MAX_NODES = 2_000_000


def check(value: object, refers_to: Callable[[str], Iterable[object]] = lambda text: ()) -> None:
    """Refuse a value that is too large or too deep.

    A part that YAML aliases repeat counts each time, but is visited once. So is one that a text `refers_to`.
    """
    # The item is kept, so that its id is not given to another.
    measured: dict[int, tuple[tuple[int, int, int], object]] = {}

    def measure(item: object, depth: int) -> tuple[int, int, int]:
        if id(item) in measured:
            return measured[id(item)][0]
        check_size(depth=depth)
        nodes, length, height = 1, size(item) if isinstance(item, (str, bytes)) else 0, 0
        for part in _parts(item, refers_to):
            inner = measure(part, depth + 1)
            nodes, length, height = nodes + inner[0], length + inner[1], max(height, inner[2] + 1)
            check_size(nodes, length, depth + height)
        measured[id(item)] = ((nodes, length, height), item)
        return nodes, length, height

    check_size(*measure(value, 0))


def size(content: str | bytes) -> int:
    """The length in bytes, which is what every limit counts."""
    return len(content.encode(errors="replace") if isinstance(content, str) else content)


def check_size(nodes: int = 0, length: int = 0, depth: int = 0) -> None:
    """Refuse a count of values, a length in bytes or a depth that is above its limit."""
    if depth > MAX_DEPTH:
        raise PortsideError(f"it nests deeper than {MAX_DEPTH} levels, or contains itself. Flatten it.")
    if nodes > MAX_NODES:
        raise PortsideError(f"it expands to more than {MAX_NODES} values, counting each use of an alias. Split it.")
    if length > MAX_BYTES:
        raise PortsideError(f"it is larger than {MAX_BYTES // 2**20} MiB. Split it.")


def _parts(item: object, refers_to: Callable[[str], Iterable[object]]) -> Iterable[object]:
    if isinstance(item, dict):
        return chain(item, item.values())
    if isinstance(item, (list, tuple, set)):
        return item
    return refers_to(item) if isinstance(item, str) else ()
