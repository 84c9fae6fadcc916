# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import json
from dataclasses import replace
from typing import cast

from ..module_utils._model.base.errors import PortsideError
from ..module_utils._model.base.values import Json
from ..module_utils._model.health.facts import Facts, NodeFacts
from ..plugin_utils.artifacts import outputs
from ..plugin_utils.cluster import encrypting, operating, planning, resetting, restoring, upgrading
from ..plugin_utils.cluster.desired_state import DesiredState, Offline
from ..plugin_utils.inventory import loading, settings
from ..plugin_utils.inventory.inventory import Inventory
from ..plugin_utils.inventory.problems import Problems
from ..plugin_utils.offline import reading
from ..plugin_utils.runner import output
from ..plugin_utils.runner.action import Action
from ..plugin_utils.steps import site, tags

_OPERATING = {
    "remove": operating.plan_removal,
    "reboot": operating.plan_reboot,
    "rotate": encrypting.plan_rotation,
    "verify": operating.plan_verification,
    **dict.fromkeys(("backup", "operate"), operating.plan),
}
OPTIONS: Json = {
    "purpose": {
        "type": "str",
        "choices": ["site", "build", "upgrade", "restore", "reset", "adopt", *_OPERATING],
        "default": "build",
    },
    "unreachable": {"type": "list", "elements": "str", "default": []},
}


class ActionModule(Action):
    def act(self) -> Json:
        options = self.options(OPTIONS)
        with loading.saying_what_changed(self.variables):
            self._check_play()
            inventory = loading.read(self)
            outputs.check(inventory, outputs.kinds_of_play(self.variables), self.variables)
            inventory.problems.raise_any()
            plan = self._plan(options["purpose"], inventory, options["unreachable"])
        for warning in plan.warnings:
            output.warn(self.with_inventory(warning))
        return {**vars(plan), "play": self.play_id, "warnings": []}

    def _check_play(self) -> None:
        """Refuse a play in which the hosts do not wait for each other after each task, as going node by node needs."""
        hosts, strategy = self.variables["ansible_play_hosts"], str(self.play.strategy)
        if len(hosts) > 1 and strategy.endswith(("free", "host_pinned")):
            raise PortsideError(
                f"The strategy {strategy} could take several nodes down at once. Set `strategy: linear` on this play."
            )
        if len(self.variables["ansible_play_batch"]) < len(hosts):
            raise PortsideError("The roles need all hosts at once, and go node by node themselves. Remove `serial`.")

    def _plan(self, purpose: str, inventory: Inventory, unreachable: list[str]) -> DesiredState:
        if purpose in ("remove", "restore") and not inventory.cluster["confirm"]:
            raise PortsideError(f"A play that is to {purpose} deletes data. To go ahead, add -e portside_confirm=true.")
        earlier = DesiredState(settings.shown(inventory.cluster))
        if self.variables.get("k8s_plan", {}).get("play") == self.play_id:
            earlier = DesiredState.of(self.variables)
        in_play = [str(host) for host in self.variables["ansible_play_hosts"] if host not in earlier.leaving]
        if strangers := sorted(set(in_play) - set(inventory.hosts)):
            raise PortsideError(f"{', '.join(strangers)}: in this play, but in neither control_plane nor workers.")
        inventory = inventory.without(earlier.leaving)
        facts = self._facts(purpose, inventory, in_play, unreachable)

        if purpose in _OPERATING:
            return _OPERATING[purpose](inventory, facts, in_play, earlier)
        if purpose == "reset":
            return resetting.plan(inventory, facts, in_play)
        if purpose == "restore":
            name, identity = inventory.cluster["snapshot"], inventory.cluster["backup_identity"]
            backup = restoring.verified_backup(name, identity, self.variables)["backup"]
            plan = restoring.plan(inventory, facts, in_play, backup)
        else:
            upgrade = upgrading.plan(inventory, facts, in_play) if purpose == "upgrade" else None
            plan = planning.plan(inventory, facts, in_play, is_upgrade=bool(upgrade), is_adoption=purpose == "adopt")
            plan = replace(plan, upgrade=upgrade)
        plan = replace(plan, parts=tags.PARTS, leaving=earlier.leaving, offline=self._offline(inventory, plan, facts))
        if purpose == "site":
            parts = tags.Tags(self).parts_for(plan, facts)
            overlaps = not plan.is_built and {"node", "control_plane"} <= set(parts)
            plan = replace(plan, parts=parts, overlaps=overlaps, changes_kubelets="control_plane" in parts)
        return replace(plan, steps=list(dict.fromkeys(step.tasks for step in site.of(plan))))

    def _offline(self, inventory: Inventory, plan: DesiredState, facts: Facts) -> Offline | None:
        if not (name := inventory.cluster["offline_bundle"]):
            return None
        decided = {**inventory.cluster, "network_policies": plan.cluster["network_policies"]}
        path, problems = reading.path_of(name, self.variables), Problems()
        found = reading.check(replace(inventory, cluster=decided), path, facts, problems)
        problems.raise_any()
        return found

    def _facts(self, purpose: str, inventory: Inventory, in_play: list[str], unreachable: list[str]) -> Facts:
        """Of the hosts of the play and the control planes that answer; before a first build, of every host."""
        unknown = {*unreachable, *self.variables["ansible_play_hosts_all"]} - set(in_play)

        def facts_of(host: str) -> NodeFacts:
            known = self.variables["hostvars"][host]["ansible_facts"]
            if "answers" not in (found := known.get("k8s_node") or {}):
                raise PortsideError(f"{host} has no facts. Run portside.k8s.node_facts on it first.")
            return cast(NodeFacts, json.loads(json.dumps({**found, "unreachable": known.get("k8s_unreachable", [])})))

        facts = {host: facts_of(host) for host in (*inventory.control_planes, *in_play) if host not in unknown}
        is_built = any(facts[host]["role"] == "control_plane" for host in inventory.control_planes if host in facts)
        if purpose in ("site", "build") and not is_built:
            return {host: facts.get(host) or facts_of(host) for host in inventory.hosts if host not in unknown}
        return facts
