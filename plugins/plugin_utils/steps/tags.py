"""Which parts of site.yml --tags and --skip-tags select, and which choices cannot work."""

from __future__ import annotations

from ...module_utils._addons import registry
from ...module_utils._model.base.errors import PortsideError, suggestion
from ...module_utils._model.health.facts import Facts
from ..cluster.desired_state import DesiredState
from ..inventory.problems import Problems, first_few
from ..runner.action import Action
from .site import STEPS

# Each role of a step is a tag. They are in the order of their last steps.
PARTS = list(reversed(dict.fromkeys(step.role for step in reversed(STEPS) if step.role != "plan")))
_OF_ANSIBLE = {"all", "always", "never", "tagged", "untagged"}


class Tags:
    def __init__(self, action: Action) -> None:
        self._run, self._skip = (set(action.variables[f"ansible_{each}_tags"]) for each in ("run", "skip"))
        self._is_direct = action.runs_only_our_playbooks
        # The user's own, on an import_playbook.
        own = action.tags - {*PARTS, "always"}
        self.take_all = bool(self._run & own or (self._run & {"all", "tagged"} and "never" not in own))
        self.parts = [each for each in PARTS if (self.take_all or each in self._run) and each not in self._skip]

    def check(self, is_site: bool) -> None:
        """Refuse a tag that would be ignored. In a playbook of the user's, it may be meant for another play."""
        named = self._run - _OF_ANSIBLE if self._is_direct else set()
        if not is_site and (named or (self.take_all and self._skip & set(PARTS))):
            raise PortsideError("This playbook must run whole. Leave out --tags and --skip-tags.")
        # ansible.cfg may skip a tag in all of a user's playbooks, so only a near miss of ours is a mistake.
        named |= {tag for tag in self._skip if self._is_direct and suggestion(tag, PARTS)}
        if unknown := min(named - set(PARTS), default=None):
            raise PortsideError(
                f'There is no tag "{unknown}". The tags are {", ".join(PARTS)}.{suggestion(unknown, PARTS)}'
            )

    def parts_for(self, plan: DesiredState, facts: Facts) -> list[str]:
        """The selected parts, with `verify` after any that can affect the cluster. Refuses one that lacks another."""
        problems, is_whole = Problems(), True
        has_network = not (plan.is_built and any(each.is_per_node for each in registry.chosen(plan.cluster)))
        for host in plan.new_hosts or plan.control_planes[: not plan.is_built]:
            joins = "workers" if host in plan.joining_workers else "control_plane"
            # The parts that make a host a node, each with whether the host has been through it.
            way = {
                "proxy": facts[host]["is_prepared"],
                "node": facts[host]["kubelet_version"],
                joins: False,
                "cni": has_network,
            }
            lacking = next((each for each, is_done in way.items() if not is_done and each not in self.parts), None)
            is_whole = is_whole and not lacking
            after = PARTS[PARTS.index(lacking) + 1 :] if lacking else []
            if later := [each for each in after if each in self.parts and (each != "verify" or each in self._run)]:
                problems.add(
                    f"it is not a node yet, so {first_few(later)} cannot run without {lacking}. Add that tag.", host
                )
        problems.raise_any()
        changes = set(self.parts) - {"proxy"}
        verifies = is_whole and changes and "verify" not in self._skip
        return [each for each in PARTS if (verifies if each == "verify" else each in self.parts)]
