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
_WORD = re.compile(r"[A-Za-z0-9]{6,}")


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
    message = masking.text(message, texts | encoded)
    # A parser quotes the word that it stumbles on. One with a digit or an inner capital is not the message's own.
    words = {word for each in texts for word in _WORD.findall(each) if word == each or re.search(r".[A-Z]|[0-9]", word)}
    words -= set(names)
    return _WORD.sub(lambda found: MASK if found[0] in words else found[0], message)


def _texts(value: object) -> Iterator[str]:
    for item in values.items(value):
        if isinstance(item, dict):
            yield from _texts(list(item.values()))
        elif isinstance(item, str):
            yield from (item, *(line.strip() for line in item.splitlines() if len(line.strip()) > 3))
        elif len(str(item)) >= _FEWEST_DIGITS:
            yield str(item)
