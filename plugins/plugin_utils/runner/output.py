"""Print for a person while the run goes on, and remember it for the summary."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ansible import constants
from ansible.config.manager import ConfigManager
from ansible.utils.display import Display

_CONFIG: ConfigManager = constants.config
# Ansible makes this folder for one run, and deletes it afterwards. Each task has a process of its own.
RUN_FOLDER = Path(constants.DEFAULT_LOCAL_TMP)  # type: ignore[attr-defined]
_EVENTS = RUN_FOLDER / "portside-events"


def say(text: str) -> None:
    """Print a line, unless the output is JSON, which a program reads."""
    if "json" not in _CONFIG.get_config_value("DEFAULT_STDOUT_CALLBACK"):
        Display().display(text)


class Event(NamedTuple):
    # The role that has made the change. Empty for a warning.
    part: str
    host: str
    sentence: str


def warn(text: str) -> None:
    Display().warning(text)
    remember([Event("", "", text)])


def remember(events: Iterable[Event]) -> None:
    with _EVENTS.open("a") as file:
        file.write("".join(json.dumps(each) + "\n" for each in events))


def take_events() -> list[Event]:
    """All that was remembered since the last call."""
    _EVENTS.touch()
    lines = _EVENTS.read_text().splitlines()
    _EVENTS.unlink()
    return [Event(*json.loads(line)) for line in lines]
