"""What a value without quotes means in YAML. Each reading takes the value's text as it was typed.

Ansible's own reading fits no setting: it turns 12:30 into 750, 1.10 into 1.1, and a time into another spelling.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable

from .errors import PortsideError

Reading = Callable[[str], object]

_NULLS = ("", "~", "null", "Null", "NULL")
BOOLEANS = {
    spelling: word in ("true", "yes", "on")
    for word in ("true", "yes", "on", "false", "no", "off")
    for spelling in (word, word.title(), word.upper())
}
_LETTERS = {"y": True, "Y": True, "n": False, "N": False}
_INTEGER = re.compile(r"[-+]?(0[xX][0-9a-fA-F]+|0[oO]?[0-7]+|0[bB][01]+|0|[1-9][0-9]{0,19})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_ENDLESS = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")


def as_kubectl(typed: str) -> object:
    """For manifests: y is true, 0o644 and 0644 are 420, and 1e3 is 1000. Dates and 12:30 are text."""
    if typed in _NULLS or typed in BOOLEANS or typed in _LETTERS:
        return BOOLEANS.get(typed, _LETTERS.get(typed))
    if _ENDLESS.fullmatch(typed):
        return math.inf
    # Go drops every underscore of a number, but after a leading dot only those between two digits.
    digits = re.sub(r"(?<=[0-9])_(?=[0-9])" if typed[0] == "." else "(?<!^)_", "", typed)
    if _INTEGER.fullmatch(digits):
        whole = int(digits, 8 if re.fullmatch("[-+]?0[0-7]+", digits) else 0)
        if -(2**63) <= whole < (2**63 if digits[0] == "+" else 2**64):
            return whole
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return int(number) if number.is_integer() and abs(number) < 2**63 else number
    return typed


def as_typed(typed: str) -> object:
    """For settings: all is text, but for null, a boolean, and a whole number that prints as it was typed."""
    if typed in _NULLS or typed in BOOLEANS:
        return BOOLEANS.get(typed)
    return int(typed) if re.fullmatch(r"0|-?[1-9][0-9]{0,19}", typed) else typed


def with_numbers(typed: str) -> object:
    """For another program's file, whose fields we do not know: 0.5 and 16_384 are numbers too."""
    if re.fullmatch(r"[1-9][0-9]{0,2}(_[0-9]{3}){1,5}", typed):
        return int(typed)
    return float(typed) if _FLOAT.fullmatch(typed) and str(float(typed)) == typed else as_typed(typed)


def as_label(typed: str) -> object:
    """For labels and taints. Either of the two meanings of yes or off could be the one that pods select."""
    if typed in BOOLEANS and typed.lower() not in ("true", "false"):
        meaning = json.dumps(BOOLEANS[typed])
        raise PortsideError(f'YAML reads {typed} as {meaning}. Write "{typed}" in quotes, or {meaning}.')
    return as_typed(typed)


def key(typed: str, reading: Reading) -> str:
    """A mapping's key. kubectl reads it like a value and prints that, so `on` becomes "true"."""
    value = reading(typed) if reading is as_kubectl else typed
    return value if isinstance(value, str) else json.dumps(value)
