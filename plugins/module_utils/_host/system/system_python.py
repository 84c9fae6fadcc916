"""The modules of the distribution's own Python, for a host on which Ansible has chosen another."""

from __future__ import annotations

import importlib.util
import sys
from pathlib import Path

_FOLDERS = ("usr/lib/python3/dist-packages", "usr/lib64/python3.*/site-packages")


def borrow_yaml() -> None:
    """Make PyYAML importable from the distribution's package. It runs on any Python, without its C extension."""
    if not has_yaml():
        found = [path for folder in _FOLDERS for path in Path("/").glob(f"{folder}/yaml")]
        sys.path += [str(path.parent) for path in found[:1]]


def has_yaml() -> bool:
    return importlib.util.find_spec("yaml") is not None
