"""Find the steps that have work to do. One call on each host plans all its steps against the running system."""

from __future__ import annotations

import hashlib
import json

from ...module_utils._model.base.values import Json
from ...module_utils._ops.calls import Call
from ..cluster.desired_state import DesiredState
from ..inventory.reading.as_typed import plain
from ..runner.action import RemoteAction
from . import payload, site
from .context import StepContext
from .step import Step

# The rest fetches through the node's proxy and judges its pods by it, so it is surveyed only if these are unchanged.
_FIRST = ("proxy", "node")
# What changes how a call is carried out, and not what it finds.
_NOT_COMPARED = ("checkpoint",)


def run(action: RemoteAction, context: StepContext) -> Json:
    """Survey one host. Returns the results of the `unchanged` calls, and the steps that are `done` there."""
    # One list, so that it ends at a changed proxy. The node's step would ask for crictl with the old password.
    first: list[Call] = []
    side_by_side: list[list[Call]] = []
    # Each step for the whole cluster may change what the next one finds.
    in_order: list[Call] = []
    expected = {}
    for step in site.of(context.plan):
        arguments = step.survey(context) if context.host in step.hosts(context.plan) else None
        if arguments is not None:
            expected[_name(step)] = calls = [_call(step, context, given) for given in arguments]
            if step.role in _FIRST:
                first += calls
            elif "kubeconfig" in payload.module(step.module).options and not step.is_needed:
                in_order += calls
            else:
                side_by_side.append(calls)
    result = payload.send(action, {"stages": [[first], [in_order, *side_by_side]], "locks": True})
    unchanged = result.get("unchanged", {})
    done = [name for name, calls in expected.items() if all(call["id"] in unchanged for call in calls)]
    return {**result, "play": context.plan.play, "done": done}


def work_left(plan: DesiredState, variables: Json) -> tuple[list[str], bool]:
    """The task files to run, in their order, and whether any of them changes a host."""
    in_play, steps = set(variables["ansible_play_hosts"]), site.of(plan)
    done = {host: _of_host(plan, variables["hostvars"][host]).get("done", []) for host in in_play}
    # A host outside the play has no survey, and one that has failed since the plan needs nothing more.
    failed = set(variables["ansible_play_hosts_all"]) - in_play
    work = {
        step.tasks
        for step in steps
        if not step.is_needed and any(_name(step) not in done.get(host, []) for host in set(step.hosts(plan)) - failed)
    }
    needed = [step.tasks for step in steps if (step.is_needed(plan, work) if step.is_needed else step.tasks in work)]
    return list(dict.fromkeys(needed)), bool(work)


def known_result(step: Step, context: StepContext, given: Json) -> Json | None:
    """The result of a call that the survey has found to have nothing to do."""
    variables = context.variables
    # The cluster's health holds only if no step has run since.
    if step.is_needed and variables.get("_k8s_work", {}).get("changes_hosts", True):
        return None
    own = variables if context.host == variables["inventory_hostname"] else variables["hostvars"][context.host]
    found = _of_host(context.plan, own).get("unchanged", {}).get(_identity(step, given))
    return None if found is None else dict(found)


def _of_host(plan: DesiredState, variables: Json) -> Json:
    """A host's survey, unless that is of an earlier play."""
    found: Json = variables.get("_k8s_survey", {})
    return found if found.get("play") == plan.play else {}


def _name(step: Step) -> str:
    return f"{step.tasks} {step.module}"


def _identity(step: Step, given: Json) -> str:
    """A result holds only for a task that gives the module the same arguments."""
    compared = {name: value for name, value in plain(given).items() if name not in (*_NOT_COMPARED, step.collects)}
    return f"{step.module} {hashlib.sha256(json.dumps(compared, sort_keys=True).encode()).hexdigest()[:16]}"


def _call(step: Step, context: StepContext, given: Json) -> Call:
    # What is not ready at once may be waiting for a step that has work to do.
    options = {**step.complete_options(context, given), "wait_timeout": 0}
    return payload.call(step.module, options, _identity(step, given), collects=step.collects)
