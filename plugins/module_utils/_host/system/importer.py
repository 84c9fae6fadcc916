"""Import our files from one text in the payload, and compile each only once on a node.

Python compiles a file in Ansible's zip archive twice for each import, and keeps nothing. That would take most of a
call's time. This file is loaded that slow way, so it imports none of ours.
"""

from __future__ import annotations

import base64
import hashlib
import marshal
import os
import sys
import zlib
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import MAGIC_NUMBER
from types import CodeType, ModuleType

# Only root can make a folder in /run, and a reboot empties it.
FOLDER = "/run/portside-bytecode"
_compiled: dict[str, CodeType] = {}


class Importer:
    """Finds and loads Python modules, given their sources by their full names."""

    def __init__(self, sources: dict[str, str]) -> None:
        self._sources = sources
        self._packages = {name.rsplit(".", depth)[0] for name in sources for depth in range(1, name.count(".") + 1)}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name in self._sources:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        return ModuleSpec(name, None, is_package=True) if name in self._packages else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path, source = f"{module.__name__.replace('.', '/')}.py", self._sources[module.__name__]
        key = hashlib.sha256(MAGIC_NUMBER + path.encode() + source.encode()).hexdigest()
        try:
            with open(f"{FOLDER}/{key}", "rb") as file:
                code = marshal.loads(file.read())
        except OSError:
            code = _compiled[key] = compile(source, path, "exec", dont_inherit=True)
        exec(code, vars(module))

    def get_source(self, name: str) -> str:
        """For the lines in a traceback."""
        return self._sources[name]


def pack(sources: dict[str, str]) -> bytes:
    """The text that `install` takes."""
    return base64.b64encode(zlib.compress("\0".join(part for pair in sources.items() for part in pair).encode()))


def install(packed: bytes) -> None:
    """Make these sources importable."""
    parts = zlib.decompress(base64.b64decode(packed)).decode().split("\0")
    sys.meta_path.insert(0, Importer(dict(zip(parts[::2], parts[1::2]))))


def keep_compiled() -> None:
    """Store what this call has compiled, if there is room and we are root."""
    with suppress(OSError):
        for key, code in _compiled.items():
            os.makedirs(FOLDER, 0o700, exist_ok=True)
            with open(unfinished := f"{FOLDER}/{os.getpid()}", "wb") as file:
                marshal.dump(code, file)
            os.replace(unfinished, f"{FOLDER}/{key}")
