"""Plan an operation by its name, or survey many. plugin_utils/steps/payload.py sends these calls."""

from __future__ import annotations

import importlib
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

from .._host.kubeadm import kubeadm
from .._host.node import cri
from .._host.system import commands
from .._model.base.errors import PortsideError
from .._model.base.values import Json
from .._model.kubeadm.kubeadm_config import CLUSTER
from .._model.releases import images
from .plan import Options, Plan

_PULLS_AT_ONCE = 3


class Call(TypedDict):
    id: str
    # The file whose `plan` is called, by its full name. A node loads no other, as that takes time.
    operation: str
    options: Json
    # Images to pull beside it.
    pull: list[str]
    # In a survey: an option that gets what the earlier calls of its list have returned under the same name.
    collects: str


def plan(request: Options) -> Plan:
    """Plan a request, which has one `call` or the `stages` of a survey."""
    return survey(request["stages"]) if "stages" in request else plan_call(request["call"])


def plan_call(call: Call) -> Plan:
    """Plan one operation, and the pull of its images."""
    result: Plan = importlib.import_module(call["operation"]).plan(call["options"])
    if call["pull"]:
        is_init = call["operation"].endswith("kubeadm_init")
        _plan_pulling(result, call["pull"], call["options"]["kubernetes_version"], beside_last_step=is_init)
    return result


def survey(stages: list[list[list[Call]]]) -> Plan:
    """Find the calls that have nothing to do, and return their results as `unchanged`.

    A stage has lists of calls, which are tried side by side. A change may affect what comes after it, so a list ends
    at its first change, and no later stage begins.
    """
    result = Plan(returns={"unchanged": {}})

    def run() -> None:
        for lists in filter(None, stages):
            found = commands.in_parallel(_until_first_change, lists, len(lists))
            for call, done in (pair for calls, plans in zip(lists, found) for pair in zip(calls, plans)):
                result.warnings += done.warnings
                result.returns["unchanged"][call["id"]] = {"changes": [], **done.returns}
            if list(map(len, found)) != list(map(len, lists)):
                return

    result.then(run)
    return result


def _until_first_change(calls: list[Call]) -> list[Plan]:
    """Run the calls up to the first that has a change or fails, and return the plans before it.

    A plan without changes still has its read-backs to pass. A failure is reported later, by the step's own task.
    """
    found: list[Plan] = []
    for call in calls:
        try:
            name = call["collects"]
            earlier = {name: [each.returns[name] for each in found if name in each.returns]} if name else {}
            planned = plan_call({**call, "options": {**call["options"], **earlier}})
            if planned.changes or planned.may_find_changes:
                break
            planned.execute()
        except (PortsideError, OSError):
            break
        found.append(planned)
    return found


def _plan_pulling(result: Plan, references: list[str], kubernetes_version: str, beside_last_step: bool) -> None:
    """Add a step that pulls these images: after the plan's last step, or beside it.

    The last step of a first kubeadm_init is light, and mostly waits for the API server.
    """
    last = Plan(steps=[result.steps.pop()] if beside_last_step else [])

    def both() -> None:
        with ThreadPoolExecutor(1) as pool:
            pulling = pool.submit(_pull, references, kubernetes_version)
            last.execute()
            pulling.result()

    result.then(both)


def _pull(references: list[str], kubernetes_version: str) -> None:
    """Pull images ahead of the kubelet. One that fails is left to the kubelet, whose error says why."""
    # Only kubeadm knows its tags of etcd and CoreDNS.
    known = kubeadm.images({CLUSTER: {"kubernetesVersion": f"v{kubernetes_version}"}})
    commands.in_parallel(cri.try_to_pull, images.with_tags(references, known), _PULLS_AT_ONCE)
