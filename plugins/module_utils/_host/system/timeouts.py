"""portside_timeout_scale, which the action gives a module in its environment.

`commands` applies it to every time-out that it is given. Other code needs it only for sockets, flags and messages.
"""

from __future__ import annotations

import math
import os

VARIABLE = "PORTSIDE_TIMEOUT_SCALE"
# A scale below 1 must not make a single request fail.
_SHORTEST = 10


def scaled(seconds: float) -> float:
    """How long a wait of so many seconds lasts."""
    scale = float(os.environ.get(VARIABLE, 1))
    return seconds if scale == 1 else math.ceil(max(seconds * scale, min(seconds, _SHORTEST)))


def duration(seconds: float) -> str:
    """That time as a flag or a field of a Go program takes it."""
    return f"{scaled(seconds):.0f}s"
