"""Find a slip in a flag's name or value without a host, by what the control plane's programs list."""

from __future__ import annotations

import difflib
import re

from .flag_table import FLAGS

# As Go reads them.
_FORMS = {
    "boolean": (r"[01tTfF]|[Tt]rue|TRUE|[Ff]alse|FALSE", "is neither true nor false. Write one of those"),
    "integer": (
        r"[-+]?([0-9][0-9_]*|0[xXoObB][0-9a-fA-F_]+)",
        "is not a whole number. Write only digits, with no unit",
    ),
    "duration": (
        r"[-+]?(0|([0-9.]+(ns|[u\u00b5\u03bcm]?s|m|h))+)",
        "is not a duration, or has a missing unit. Write it like 90s, 15m or 48h; there are no days",
    ),
}


def meant(program: str, name: str) -> str | None:
    """The flag that this is one slip away from. Any other is left to the binary, as a later version may have it."""
    known = FLAGS.get(program, {})
    for close in () if name in known else difflib.get_close_matches(name[:200], known, n=1, cutoff=0.85):
        shared = sum(block.size for block in difflib.SequenceMatcher(None, name, close).get_matching_blocks())
        if max(len(name), len(close)) - shared <= 1:
            return close
    return None


def misfits(program: str, name: str, given: list[str]) -> list[str]:
    """Why the program would refuse each of these values."""
    form, cause = _FORMS.get(FLAGS.get(program, {}).get(name, ""), ("(?s).*", ""))
    return [f'"{value}" {cause}.' for value in given if not re.fullmatch(form, value)]
