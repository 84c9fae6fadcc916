"""Read protobuf messages without their schema: containerd's answers, and the objects in a backup.

A node has no library for them, and kubectl reads an object only through an API server, which a backup does not have.
"""

from __future__ import annotations

from collections.abc import Iterator

_NUMBER, _WITH_LENGTH = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


def parts(message: bytes, *path: int) -> list[bytes]:
    """The strings or messages at that path of field numbers."""
    found = [message]
    for wanted in path:
        found = [value for each in found for key, value in _fields(each) if key == wanted and isinstance(value, bytes)]
    return found


def text(message: bytes, *path: int) -> str:
    """The first string at that path of field numbers, or ""."""
    return b"".join(parts(message, *path)[:1]).decode(errors="replace")


def number(message: bytes, field: int) -> int:
    """The integer in that field, or 0 where it is unset."""
    return next((value for key, value in _fields(message) if key == field and isinstance(value, int)), 0)


def _fields(message: bytes) -> Iterator[tuple[int, bytes | int]]:
    position = 0
    while position < len(message):
        tag, position = _varint(message, position)
        if tag & 7 == _NUMBER:
            value, position = _varint(message, position)
            yield tag >> 3, value
            continue
        length, position = _varint(message, position) if tag & 7 == _WITH_LENGTH else (_FIXED_SIZES[tag & 7], position)
        yield tag >> 3, message[position : position + length]
        position += length


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """The variable-length integer at `start`, and the position after it."""
    end = next((place + 1 for place in range(start, len(data)) if data[place] < 0x80), len(data))
    return sum((byte & 0x7F) << (7 * place) for place, byte in enumerate(data[start:end])), end
