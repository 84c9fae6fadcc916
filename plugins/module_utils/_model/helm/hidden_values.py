"""Keep a chart's values out of the output. Any of them may be a secret, whatever its name."""

from __future__ import annotations

import base64
import re
from collections.abc import Collection, Iterator

from ..base import masking, values
from ..base.masking import MASK
from ..base.values import Json

# A shorter number is a port or a count, and is all over any message.
_FEWEST_DIGITS = 6


def diff(old: Json, new: Json) -> tuple[str, str]:
    """The paths of the values before and after, with a word on each that has changed."""
    before, after = dict(values.leaves(old)), dict(values.leaves(new))

    def lines(own: dict[tuple[str, ...], object], changed: Collection[tuple[str, ...]]) -> str:
        return "".join(f"{'value changed' if path in changed else 'value'} {'.'.join(path)}\n" for path in sorted(own))

    return lines(before, ()), lines(after, {path for path in after if before.get(path, after[path]) != after[path]})


def masked(message: str, given: Json, names: Collection[str]) -> str:
    """The message without the values, but for those that are among these names of objects."""
    texts = set(_texts(given)) - set(names)
    encoded = {base64.b64encode(each.encode(errors="replace")).decode() for each in texts if len(each) > 3}
    # helm cuts a long value short where it quotes a line of the rendered text.
    message = re.sub(r"(?<=cannot unmarshal !!str `)[^`]*", MASK, message)
    return masking.text(message, texts | encoded)


def _texts(value: object) -> Iterator[str]:
    for item in values.items(value):
        if isinstance(item, dict):
            yield from _texts(list(item.values()))
        elif isinstance(item, str):
            yield from (item, *(line.strip() for line in item.splitlines() if len(line.strip()) > 3))
        elif len(str(item)) >= _FEWEST_DIGITS:
            yield str(item)
