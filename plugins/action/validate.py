# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from pathlib import Path

from ansible.utils.display import Display

from ..module_utils._model.base import masking
from ..module_utils._model.base.errors import PortsideError
from ..module_utils._model.base.values import Json, pretty
from ..plugin_utils.artifacts import artifact_files, outputs
from ..plugin_utils.inventory import local_files, report
from ..plugin_utils.runner.controller import ControllerAction

OPTIONS: Json = {
    "confirm": {"type": "str"},
    "per_host": {"type": "bool", "default": True},
    "writes": {"type": "list", "elements": "str", "choices": outputs.KINDS, "default": []},
}


class ActionModule(ControllerAction):
    def act(self, task_vars: Json) -> Json:
        options = self.options(OPTIONS)
        inventory = self.read_inventory(task_vars)
        outputs.check(inventory, options["writes"], task_vars)
        for warning in inventory.problems.warnings.lines():
            Display().warning(masking.text(warning))
        inventory.problems.raise_any()
        if options["confirm"] and not inventory.cluster["confirm"]:
            raise PortsideError(f"{options['confirm']} To go ahead, add -e portside_confirm=true.")
        if output := inventory.cluster["validate_output"]:
            try:
                _write(local_files.expanded(output), pretty(report.complete(inventory)))
            except OSError as error:
                raise PortsideError(f"portside_validate_output: {output}: {error.strerror}. Choose another.") from None
        return {"settings": report.complete(inventory) if options["per_host"] else report.summary(inventory)}


def _write(path: Path, text: str) -> None:
    is_stream = str(path).startswith(("/dev/std", "/dev/fd/")) or not path.is_file()
    if not is_stream and local_files.is_taken(path, _is_earlier_output):
        raise PortsideError(f"portside_validate_output: {path} exists, and holds something else. Choose another path.")
    path.write_text(text)


def _is_earlier_output(path: Path) -> bool:
    found = artifact_files.read_json(path)
    return isinstance(found, dict) and found.keys() == {"cluster", "hosts"} and "artifacts_dir" in str(found["cluster"])
