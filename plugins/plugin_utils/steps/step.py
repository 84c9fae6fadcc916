"""One step of site.yml, and how it turns the plan into a module's options."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ...module_utils._model.base.values import Json
from ..cluster.desired_state import DesiredState
from . import offline, payload
from .context import StepContext


@dataclass(frozen=True)
class Step:
    # Its task file, as ROLE/NAME. The role is also its tag. Steps that succeed or roll back together share a file.
    tasks: str
    module: str
    # The hosts that it acts on. With none, it is no part of the run.
    hosts: Callable[[DesiredState], Sequence[str]]
    # What a task gets with `from_plan: true`: the setting for each option, and a function for the other options.
    # sealing.py says which options are secret.
    settings: Mapping[str, str] = field(default_factory=dict)
    options: Callable[[StepContext, Json], Json] = lambda context, given: {}
    # The arguments that its task adds for `options` to read, and that are no option of the module.
    inputs: Sequence[str] = ()
    # The arguments of each call that its task will make if nothing has changed. The survey tries those calls.
    # With None, the survey cannot tell, and the step counts as having work to do.
    survey: Callable[[StepContext], list[Json] | None] = lambda context: None
    # An option that its task fills with what earlier calls have returned under that name. The survey does so itself.
    collects: str = ""
    # The other roles that cannot do without it, and whose tags therefore select it too.
    needed_by: Sequence[str] = ()
    # For a step that changes no host: whether it is needed, given the task files that have work to do.
    is_needed: Callable[[DesiredState, Collection[str]], bool] | None = None

    @property
    def role(self) -> str:
        return self.tasks.partition("/")[0]

    def complete_options(self, context: StepContext, given: Json) -> Json:
        """All of the module's options. Those that the task gives come first."""
        own = {name: value for name, value in given.items() if name not in self.inputs}
        found = {**context.options(self.settings), **self.options(context, given), **own}
        if context.plan.offline and offline.OPTION in payload.module(self.module).options:
            found = offline.added_to(found, self.module, context, context.plan.offline)
        return payload.checked(self.module, found)
