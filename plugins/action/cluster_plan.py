# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import json

from ..module_utils._model.errors import PortsideError
from ..module_utils._model.values import Json
from ..plugin_utils import planning
from ..plugin_utils.controller import ControllerAction


class ActionModule(ControllerAction):
    def act(self, task_vars: Json) -> Json:
        self.options({})
        inventory = self.read_inventory(task_vars)
        inventory.problems.raise_any()
        if limit := planning.beyond_this_release(inventory):
            raise PortsideError(f"{limit} No host was changed.")
        in_play = list(map(str, task_vars["ansible_play_hosts"]))
        if strangers := sorted(set(in_play) - set(inventory.hosts)):
            raise PortsideError(f"{', '.join(strangers)}: in this play, but in neither control_plane nor workers.")

        def facts_of(host: str) -> Json:
            known = task_vars["hostvars"][host]["ansible_facts"]
            if "machine" not in (found := known.get("k8s_node") or {}):
                raise PortsideError(f"{host} has no facts. Run portside.k8s.node_facts on it first.")
            return dict(json.loads(json.dumps({**found, "unreachable": known.get("k8s_unreachable", [])})))

        built = facts_of(inventory.control_plane)["role"] == "control_plane"
        surveyed = dict.fromkeys([inventory.control_plane, *in_play] if built else inventory.hosts)
        return planning.plan(inventory, {host: facts_of(host) for host in surveyed}, in_play)
