"""Send the modules of our roles and playbooks as one payload, as Ansible takes up to a second to pack each."""

from __future__ import annotations

import importlib
import json
import zipfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._host.system import files, importer
from ...module_utils._model.base.errors import refuse
from ...module_utils._model.base.values import Json
from ...module_utils._module import Module
from ...module_utils._ops.calls import Call
from ..inventory.reading.as_typed import plain
from ..runner import output
from ..runner.action import COLLECTION, RemoteAction

_PLUGINS = __name__.partition(".plugin_utils")[0]
# Ansible parses each file that it sees imported, to look for more. So it sees one, which brings the others along.
_SOURCE = """\
from importlib import import_module

from {plugins}.module_utils._host.system import importer

importer.install({packed!r})
shared = import_module("{plugins}.module_utils._module")
calls = import_module("{plugins}.module_utils._ops.calls")
shared.Module(shared.SEALED_OPTIONS, calls.plan).run()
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


@cache
def source() -> str:
    """The text of a module that has all operations."""
    folder = COLLECTION / "plugins"
    sources = {
        ".".join((_PLUGINS, *path.relative_to(folder).with_suffix("").parts)): path.read_text("utf-8")
        for path in sorted(folder.glob("module_utils/**/*.py"))
    }
    return _SOURCE.format(plugins=_PLUGINS, packed=importer.pack(sources))


def send(action: RemoteAction, request: Json) -> Json:
    """Run a request of _ops/calls.py on the task's host. It is sealed as a whole."""
    return action.execute_source(source(), {"sealed": json.dumps(request)})


def yaml_archive() -> Path:
    """The controller's PyYAML as a file that Python can import from. It runs without its C extension."""
    path = output.RUN_FOLDER / "yaml.zip"
    if not path.exists():
        with files.replacing(path, 0o644) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for source in Path(yaml.__file__).parent.glob("*.py"):
                archive.writestr(f"yaml/{source.name}", source.read_bytes())
    return path
