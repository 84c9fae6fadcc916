"""Have Python keep our compiled files on the controller, as it does for any package.

Ansible's loader of collections compiles each file anew in each run, which takes 0.4 s for ours. It loads this file
before any of our actions.
"""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

_PLUGINS = __name__.rpartition(".")[0]
_FOLDERS = tuple(f"{_PLUGINS}.{name}." for name in ("module_utils", "modules", "plugin_utils"))


class _Finder:
    @staticmethod
    def find_spec(name: str, *_: object) -> ModuleSpec | None:
        if not name.startswith(_FOLDERS):
            return None
        path = Path(__file__).parents[1].joinpath(*name.removeprefix(f"{_PLUGINS}.").split(".")).with_suffix(".py")
        return spec_from_file_location(name, path) if path.is_file() else None


sys.meta_path.insert(0, _Finder)
