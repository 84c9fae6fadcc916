# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import time
from pathlib import Path

from ..module_utils._model.base import masking
from ..module_utils._model.base.errors import PREFIX, PortsideError
from ..module_utils._model.base.values import Json, pretty
from ..module_utils._model.kubeadm import cluster_ca
from ..plugin_utils.artifacts import artifact_files, kubeconfig, outputs
from ..plugin_utils.backup import age
from ..plugin_utils.inventory import loading, local_files, report, settings
from ..plugin_utils.inventory.inventory import Inventory
from ..plugin_utils.offline import reading
from ..plugin_utils.runner import output
from ..plugin_utils.runner.action import Action
from ..plugin_utils.steps.tags import Tags

OPTIONS: Json = {
    "confirm": {"type": "str"},
    "report": {"type": "bool", "default": False},
    "writes": {"type": "list", "elements": "str", "choices": outputs.KINDS, "default": []},
    "installs": {"type": "bool", "default": False},
    "has_tags": {"type": "bool", "default": False},
}


class ActionModule(Action):
    def act(self) -> Json:
        options, chosen = self.options(OPTIONS), Tags(self)
        # It has the tag `always` where a wrong tag must be refused, and so also runs where the playbook does not.
        if "always" in self.tags:
            chosen.check(is_site=options["has_tags"])
            if not (chosen.parts if options["has_tags"] else chosen.take_all):
                return {"skipped": True, "msg": "The tags select no part of this playbook."}
        with loading.saying_what_changed(self.variables):
            inventory = loading.read(self)
            outputs.check(inventory, options["writes"], self.variables)
            # Only a run that takes a backup needs age, but validate.yml asks it wherever it can.
            if options["report"] and age.is_installed():
                with inventory.problems.catching():
                    age.check_recipients(inventory.cluster["backup_recipients"])
            if options["report"]:
                _check_dates_of_ca(inventory)
            if options["installs"] or options["report"]:
                self._check_offline_bundle(inventory, options["installs"])
            for warning in inventory.problems.warnings.lines():
                output.warn(self.with_inventory(masking.text(warning)))
            inventory.problems.raise_any()
        if options["confirm"] and not inventory.cluster["confirm"]:
            raise PortsideError(f"{options['confirm']} To go ahead, add -e portside_confirm=true.")
        if path := inventory.cluster["validate_output"]:
            try:
                _write(local_files.expanded(path), pretty(report.complete(inventory)))
            except OSError as error:
                raise PortsideError(f"portside_validate_output: {path}: {error.strerror}. Choose another.") from None
        if options["report"]:
            output.say(report.verdict(inventory))
        return {"settings": {"cluster": settings.shown(inventory.cluster)}}

    def _check_offline_bundle(self, inventory: Inventory, is_needed: bool) -> None:
        """Only an inventory without problems says what it needs. It may be checked before its bundle is written."""
        if (name := inventory.cluster["offline_bundle"]) and not inventory.problems.lines():
            path = reading.path_of(name, self.variables)
            if (why := reading.absence(path)) and not is_needed:
                inventory.problems.warn(why)
            else:
                reading.check(inventory, path, {}, inventory.problems)


def _check_dates_of_ca(inventory: Inventory) -> None:
    """Refuse a CA that is too old for a new cluster, unless the artifacts show that the cluster has it.

    Only validate.yml must guess so. The plan of a build asks the hosts, and a backup or a reset takes any date.
    """
    if given := inventory.cluster["cluster_ca"]:
        trusted = kubeconfig.authorities(artifact_files.kubeconfig(Path(inventory.cluster["artifacts_dir"])))
        with inventory.problems.catching(subject := f"{PREFIX}cluster_ca: "):
            warnings = cluster_ca.check_dates(given, cluster_ca.certificate(given) in trusted, time.time())
            inventory.problems.extend(warnings=(subject + each for each in warnings))


def _write(path: Path, text: str) -> None:
    is_stream = str(path).startswith(("/dev/std", "/dev/fd/")) or not path.is_file()
    if not is_stream and local_files.is_taken(path, _is_earlier_output):
        raise PortsideError(f"portside_validate_output: {path} exists, and holds something else. Choose another path.")
    path.write_text(text)


def _is_earlier_output(path: Path) -> bool:
    found = artifact_files.read_json(path)
    return isinstance(found, dict) and found.keys() == {"cluster", "hosts"} and "artifacts_dir" in str(found["cluster"])
