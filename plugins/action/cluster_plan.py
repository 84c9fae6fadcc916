# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import json
from collections.abc import Callable

from ..module_utils._model.base.errors import PortsideError
from ..module_utils._model.base.values import Json
from ..plugin_utils.artifacts import outputs
from ..plugin_utils.cluster import operating, planning, purpose, resetting, restoring, upgrading
from ..plugin_utils.cluster.membership import Facts
from ..plugin_utils.inventory.inventory import Inventory
from ..plugin_utils.runner.controller import ControllerAction

OPTIONS: Json = {
    "purpose": {"type": "str", "choices": ["site", "upgrade", "restore", "remove", "reset", "verify", "operate"]},
    "silent": {"type": "list", "elements": "str", "default": []},
    "backup": {"type": "dict"},
}
_PLANNERS: dict[str, Callable[[Inventory, Facts, list[str]], Json]] = {
    "site": planning.plan,
    "remove": operating.plan_removal,
    "reset": resetting.plan,
    "verify": operating.plan_verification,
    "operate": operating.plan,
}


class ActionModule(ControllerAction):
    def act(self, task_vars: Json) -> Json:
        options = self.options(OPTIONS)
        wanted = options["purpose"] or purpose.of(task_vars)
        inventory = self.read_inventory(task_vars)
        outputs.check(inventory, outputs.of_roles(task_vars), task_vars)
        inventory.problems.raise_any()
        if wanted in ("remove", "restore") and not (options["purpose"] or inventory.cluster["confirm"]):
            raise PortsideError(f"A play that is to {wanted} deletes data. To go ahead, add -e portside_confirm=true.")
        in_play = list(map(str, task_vars["ansible_play_hosts"]))
        if strangers := sorted(set(in_play) - set(inventory.hosts)):
            raise PortsideError(f"{', '.join(strangers)}: in this play, but in neither control_plane nor workers.")
        silent = {*options["silent"], *task_vars["ansible_play_hosts_all"]} - set(in_play)

        def facts_of(host: str) -> Json:
            known = task_vars["hostvars"][host]["ansible_facts"]
            if "answers" not in (found := known.get("k8s_node") or {}):
                raise PortsideError(f"{host} has no facts. Run portside.k8s.node_facts on it first.")
            return dict(json.loads(json.dumps({**found, "unreachable": known.get("k8s_unreachable", [])})))

        facts = {
            host: facts_of(host) for host in dict.fromkeys([*inventory.control_planes, *in_play]) if host not in silent
        }
        if wanted == "site" and not any(
            facts.get(host, {}).get("role") == "control_plane" for host in inventory.control_planes
        ):
            facts = {host: facts.get(host) or facts_of(host) for host in inventory.hosts if host not in silent}

        if wanted == "upgrade":
            upgrade = upgrading.plan(inventory, facts, in_play)
            return {**planning.plan(inventory, facts, in_play, is_upgrade=True), "upgrade": upgrade}
        if wanted == "restore":
            backup = options["backup"] or restoring.described(inventory.cluster["snapshot"])["backup"]
            return restoring.plan(inventory, facts, in_play, backup)
        return _PLANNERS[wanted](inventory, facts, in_play)
