"""What was asked for, compared with what kubeadm generates or a component runs with."""

from __future__ import annotations

import json
from collections.abc import Iterable
from fractions import Fraction

from ..base import amounts, masking, values
from ..base.errors import PortsideError, setting
from ..base.values import Json, dig

on_override = values.one_of("error", "warn")


def same(wanted: object, actual: object) -> bool:
    """Whether `actual` has all that is `wanted`, in any spelling.

    Go writes 90s as 1m30s and 1024Mi as 1Gi, and leaves out a field that is zero or empty.
    """
    if isinstance(wanted, dict) and isinstance(actual or {}, dict):
        return all(same(value, dig(actual, key)) for key, value in wanted.items())
    if isinstance(wanted, list) and isinstance(actual, list):
        return len(wanted) == len(actual) and all(map(same, wanted, actual))
    return wanted == actual or bool(_as_numbers(wanted) & _as_numbers(actual))


def between(wanted: Json, actual: Json, prefix: str, reason: str) -> list[Json]:
    """An entry for each wanted value that `actual` does not have."""
    return [
        entry(".".join((prefix, *path)), value, dig(actual, *path), reason)
        for path, value in values.leaves(wanted)
        if value is not None and not same(value, dig(actual, *path))
    ]


def entry(path: str, wanted: object, actual: object, reason: str) -> Json:
    """The record of one value that does not take effect, with its secrets masked."""
    return {"path": path, "wanted": masking.tree(wanted, path), "actual": masking.tree(actual, path), "reason": reason}


def sentence(found: Json) -> str:
    wanted, actual = json.dumps(found["wanted"]), json.dumps(found["actual"])
    return f"{setting(found['path'])}: {wanted} does not take effect, and {actual} does, as {found['reason']}."


def warn_or_refuse(found: Iterable[Json], policy: str) -> list[str]:
    """A warning for each value that does not take effect. With the policy "error", they are raised instead."""
    sentences = list(map(sentence, found))
    if sentences and policy == "error":
        raise PortsideError(*(f"{each} Remove the value, or set {setting('on_override')}: warn." for each in sentences))
    return sentences


def _as_numbers(value: object) -> set[tuple[str, Fraction]]:
    """The value as a duration and as a quantity, as far as it is one. "5m" is both, and only the field knows which."""
    written = str(value or 0)
    found = {"time": amounts.seconds(written), "amount": amounts.quantity(written)}
    return {(unit if number else "amount", number) for unit, number in found.items() if number is not None}
