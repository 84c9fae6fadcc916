"""Import our files from Ansible's payload without compiling them at each call.

Python compiles a file in a zip archive twice for each import, and keeps nothing. That took most of a call's time.
This file is loaded that slow way, so it imports none of ours.
"""

from __future__ import annotations

import hashlib
import marshal
import os
import sys
import zipfile
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import MAGIC_NUMBER
from types import CodeType, ModuleType

# Only root can make a folder in /run, and a reboot empties it.
FOLDER = "/run/portside-bytecode"
_compiled: dict[str, CodeType] = {}


class Importer:
    """Finds and loads the files of one archive. Packages, which are empty, are left to Python."""

    def __init__(self, archive: str) -> None:
        self._archive = zipfile.ZipFile(archive)
        self._paths = set(self._archive.namelist())

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if _path_of(name) in self._paths else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        source = self._archive.read(path := _path_of(module.__name__))
        key = hashlib.sha256(MAGIC_NUMBER + path.encode() + source).hexdigest()
        try:
            with open(f"{FOLDER}/{key}", "rb") as file:
                code = marshal.loads(file.read())
        except OSError:
            code = _compiled[key] = compile(source, path, "exec", dont_inherit=True)
        exec(code, vars(module))

    def get_source(self, name: str) -> str:
        """For the lines in a traceback."""
        return self._archive.read(_path_of(name)).decode()


def install() -> None:
    """Take over the imports from the archive that this file came from. Ansible's debugging unpacks that."""
    if os.path.isfile(archive := __file__.removesuffix(f"/{_path_of(__name__)}")) and archive != __file__:
        sys.meta_path.insert(0, Importer(archive))


def keep() -> None:
    """Store what this call has compiled, if there is room and we are root."""
    with suppress(OSError):
        for key, code in _compiled.items():
            os.makedirs(FOLDER, 0o700, exist_ok=True)
            with open(unfinished := f"{FOLDER}/{os.getpid()}", "wb") as file:
                marshal.dump(code, file)
            os.replace(unfinished, f"{FOLDER}/{key}")


def _path_of(name: str) -> str:
    return f"{name.replace('.', '/')}.py"
