# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from pathlib import Path

from ..module_utils._model.base.values import Json, digest
from ..plugin_utils.artifacts import artifact_files
from ..plugin_utils.cluster.desired_state import DesiredState
from ..plugin_utils.runner.action import Action
from ..plugin_utils.steps import survey


class ActionModule(Action):
    def act(self) -> Json:
        plan = DesiredState.of(self.variables)
        steps, changes_hosts = survey.work_left(plan, self.variables)
        has_kubeconfig = not changes_hosts and _has_kubeconfig(plan)
        return {"steps": steps, "changes_hosts": changes_hosts, "has_kubeconfig": has_kubeconfig, "play": plan.play}


def _has_kubeconfig(plan: DesiredState) -> bool:
    """Whether the controller's admin.conf equals the control plane's, which then need not be fetched."""
    own = artifact_files.kubeconfig(Path(plan.cluster["artifacts_dir"]))
    return bool(plan.survey and plan.survey["kubeconfig_digest"] == digest(own, 64))
