# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from functools import partial
from pathlib import Path

from ansible.utils.display import Display

from ..module_utils._model.base.errors import PREFIX, PortsideError, about
from ..module_utils._model.base.values import Json
from ..module_utils._ops.plan import Plan
from ..plugin_utils.artifacts import owner
from ..plugin_utils.inventory import loading
from ..plugin_utils.runner.action import Action
from ..plugin_utils.support import bundle, diagnosis

OPTIONS: Json = {"registered": {"type": "str", "required": True}, "bundle": {"type": "bool", "default": False}}


class ActionModule(Action):
    def act(self) -> Json:
        options = self.options(OPTIONS)
        name = options["registered"]
        nothing = {"msg": f"it has no variable {name}"}
        results = {
            host: self.variables["hostvars"][host].get(name, nothing)
            for host in self.variables["ansible_play_hosts_all"]
        }
        Display().display(self.with_inventory(diagnosis.text(results)))
        written = self._write_bundle(results) if options["bundle"] else {}
        return {"problems": diagnosis.count_problems(results), **written}

    def _write_bundle(self, results: Json) -> Json:
        inventory, plan = loading.read(self), Plan()
        chosen = inventory.cluster["support_bundle"]
        artifacts, texts = Path(inventory.cluster["artifacts_dir"]), bundle.contents(inventory, results)
        with about(f"{PREFIX}support_bundle"):
            path = bundle.plan_writing(plan, artifacts, chosen, texts)
        if not chosen:
            plan.then(partial(owner.write, artifacts, loading.read_owner(self)))
        try:
            result = plan.carry_out(self.check_mode, self.diff_mode)
        except OSError as error:
            raise PortsideError(f"{path}: {error.strerror}. Set {PREFIX}support_bundle to another file.") from None
        Display().display(f"The support bundle {'would be' if self.check_mode else 'is'} in {path}")
        return {**result, "bundle": str(path)}
