"""Send the modules of the usual run as one payload, as Ansible takes half a second to pack each further one."""

from __future__ import annotations

import importlib
import json
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._host.system import files
from ...module_utils._model.base.errors import refuse
from ...module_utils._model.base.values import Json
from ...module_utils._module import Module
from ...module_utils._ops.calls import Call
from ..inventory.reading.as_typed import plain
from ..runner import output
from ..runner.action import RemoteAction

_PLUGINS = __name__.partition(".plugin_utils")[0]
# Ansible packs every file that it sees imported, also where the import never runs.
_SOURCE = """\
from {plugins}.module_utils._host.system import bytecode

bytecode.install()

from {plugins}.module_utils._module import SEALED_OPTIONS, Module
from {plugins}.module_utils._ops import calls

if False:
{imports}
Module(SEALED_OPTIONS, calls.plan).run()
"""


def module(name: str) -> Module:
    found: Module = importlib.import_module(f"{_PLUGINS}.modules.{name}").MODULE
    return found


def checked(name: str, given: Json) -> Json:
    """The options as the module itself would take them: checked, and with its defaults."""
    options = {option: value for option, value in plain(given).items() if value is not None}
    found = ArgumentSpecValidator(module(name).options, **module(name).constraints).validate(options)
    refuse(found.error_messages)
    return dict(found.validated_parameters)


def call(name: str, options: Json, identity: str = "", pull: Sequence[str] = (), collects: str = "") -> Call:
    return {
        "id": identity,
        "operation": module(name).plan.__module__,
        "options": options,
        "pull": list(pull),
        "collects": collects,
    }


def source(modules: Iterable[str]) -> str:
    """The text of a module that has the operations of all these."""
    imports = "".join(f"    import {module(name).plan.__module__}\n" for name in modules)
    return _SOURCE.format(plugins=_PLUGINS, imports=imports)


def send(action: RemoteAction, modules: Iterable[str], request: Json) -> Json:
    """Run a request of _ops/calls.py on the task's host. It is sealed as a whole."""
    return action.execute_source(source(modules), {"sealed": json.dumps(request)})


def yaml_archive() -> Path:
    """The controller's PyYAML as a file that Python can import from. It runs without its C extension."""
    path = output.RUN_FOLDER / "yaml.zip"
    if not path.exists():
        with files.replacing(path, 0o644) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for source in Path(yaml.__file__).parent.glob("*.py"):
                archive.writestr(f"yaml/{source.name}", source.read_bytes())
    return path
