"""Go's durations and Kubernetes' quantities, as numbers."""

from __future__ import annotations

import re
from fractions import Fraction

_SECONDS = {"ns": "1e-9", "us": "1e-6", "µs": "1e-6", "ms": "1e-3", "s": "1", "m": "60", "h": "3600"}
_DURATION = re.compile(rf"([0-9]+(?:\.[0-9]+)?)({'|'.join(_SECONDS)})")
_SCALES = {
    "": Fraction(1),
    "m": Fraction(1, 1000),
    **{letter: Fraction(1000**power) for power, letter in enumerate("kMGT", 1)},
    **{f"{letter}i": Fraction(1024**power) for power, letter in enumerate("KMGT", 1)},
}


def seconds(written: str) -> Fraction | None:
    """A duration such as 1m30s in seconds. None for any other text."""
    if written != "0" and (not written or _DURATION.sub("", written)):
        return None
    return sum((Fraction(number) * Fraction(_SECONDS[unit]) for number, unit in _DURATION.findall(written)), Fraction())


def quantity(written: str) -> Fraction | None:
    """A number, or a quantity such as 250m or 1Gi. None for any other text."""
    match = re.fullmatch(r"(-?[0-9]{1,30}(?:\.[0-9]{1,30})?)([a-zA-Z]*)", written)
    return Fraction(match[1]) * _SCALES[match[2]] if match and match[2] in _SCALES else None


def in_thousandths(written: object) -> str | None:
    """The advice for an amount of bytes with the suffix m, which the author took for megabytes. None for any other."""
    if found := re.fullmatch(r"([0-9.]{1,9})m", str(written)):
        return f'"{written}" counts thousandths of a byte. Write {found[1]}Mi.'
    return None
