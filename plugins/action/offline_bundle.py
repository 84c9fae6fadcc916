# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from pathlib import Path

from ..module_utils._model.base import masking
from ..module_utils._model.base.errors import PortsideError, about
from ..module_utils._model.base.values import Json
from ..plugin_utils.inventory import loading, local_files
from ..plugin_utils.inventory.inventory import Inventory
from ..plugin_utils.inventory.problems import Problems
from ..plugin_utils.offline import bundle_file, image_tools, needs, reading, writing
from ..plugin_utils.runner import output
from ..plugin_utils.runner.action import Action

_FAMILIES = {"debian": "Debian and Ubuntu", "red_hat": "The Red Hat family"}


class ActionModule(Action):
    def act(self) -> Json:
        self.options({})
        inventory = loading.read(self)
        inventory.problems.raise_any()
        if not (name := inventory.cluster["offline_bundle"]):
            raise PortsideError(f"Name the file to write, with -e {reading.SETTING}=FILE.")
        path = reading.path_of(name, self.variables)
        with about(reading.SETTING):
            _check_destination(name, path)
            image_tools.installed()
        is_changed = _is_outdated(inventory, path) if self.check_mode else _write(inventory, path)
        packages = needs.packages(inventory)
        listed = (f"  {title}: {' '.join(packages[family])}" for family, title in _FAMILIES.items())
        output.say("\n".join(["The hosts must have these packages, or reach a mirror that has them.", *listed]))
        return {
            "changed": is_changed,
            "changes": [f"write {path}"] * is_changed,
            "path": str(path),
            "packages": packages,
        }


def _check_destination(name: str, path: Path) -> None:
    if name.endswith("/") or path.is_dir():
        raise PortsideError(f"{path} is a folder. Name a file, such as {path / 'bundle.tar'}.")
    local_files.check_writable(path.parent)
    if local_files.is_taken(path, bundle_file.is_bundle):
        raise PortsideError(f"{path} exists, and is no offline bundle. Choose another path.")


def _write(inventory: Inventory, path: Path) -> bool:
    problems = Problems()
    output.say("controller: fetching the programs, manifests, charts and images")
    try:
        index, is_written = writing.write(inventory, path.resolve(), problems)
    finally:
        for warning in problems.warnings.lines():
            output.warn(masking.text(warning))
    output.say(
        f"{path} has {len(index['files'])} files and {len(index['images'])} images "
        f"for {', '.join(index['architectures'])}, in {path.stat().st_size / 2**20:.0f} MiB."
    )
    return is_written


def _is_outdated(inventory: Inventory, path: Path) -> bool:
    """Whether the file lacks something. Only a real run can tell whether a tag or a URL has new content."""
    if not path.exists():
        return True
    problems = Problems()
    reading.check(inventory, path, {}, problems)
    for line in problems.lines():
        output.say(masking.text(line))
    return (
        bool(problems.lines()) or bundle_file.Bundle(path).index["architectures"] != inventory.cluster["architectures"]
    )
