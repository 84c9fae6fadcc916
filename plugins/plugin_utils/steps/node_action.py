"""The action of the modules that run on a node."""

from __future__ import annotations

import json
from functools import partial

from ansible.utils.display import Display

from ...module_utils._model.base import masking
from ...module_utils._model.base.values import Json, required
from ..inventory.as_typed import Sources
from ..inventory.inventory import Reader
from ..inventory.variables import plain
from ..runner import output
from ..runner.action import RemoteAction
from . import options, payload, sealing, site, survey, waits
from .context import StepContext


class NodeAction(RemoteAction):
    def act(self) -> Json:
        if self.args.get("from_plan"):
            return self._run_step()
        arguments = self.arguments()
        if self.part and self.module_name in site.SHARED:
            return self.send(payload.checked(self.module_name, arguments))
        return self.send_alone(arguments)

    def arguments(self) -> Json:
        """The task's arguments. YAML reads the password 0123 as 83, so text is taken as it was typed."""
        given, as_typed = self.args, partial(plain, sources=Sources(self.templating[1]))
        texts = [name for name in given if name in sealing.TEXTS and given[name] is not None]
        return {**given, **{name: required(given, name, as_typed) for name in texts}}

    def context(self) -> StepContext:
        return StepContext(self.host, self.variables, Reader(*self.templating))

    def send(self, complete: Json, pull: list[str] | None = None) -> Json:
        """Run the task's module from the shared payload."""
        name = self.module_name
        shown = {option: value for option, value in sealing.sealed(complete).items() if option != "sealed"}
        Display().vvv(f"portside.k8s.{name}: {json.dumps(masking.tree(shown))}", host=self.host)
        self._announce(complete)
        request = {"call": payload.call(name, complete, pull=pull or ()), "locks": payload.module(name).locks}
        return payload.send(self, site.SHARED, request)

    def send_alone(self, arguments: Json) -> Json:
        """Run the task's module from a payload of its own."""
        self._announce(arguments)
        return self.execute(sealing.sealed(arguments))

    def _run_step(self) -> Json:
        """Run the module with the options that its step takes from the plan."""
        step, context = site.BY_MODULE[self.module_name], self.context()
        given = {name: value for name, value in self.written_args.items() if name != "from_plan"}
        if self.host in context.plan.leaving:
            return {"skipped": True, "msg": "An earlier role has removed this node."}
        if (known := survey.known_result(step, context, given)) is not None:
            return known
        complete = step.complete_options(context, given)
        if step.module not in site.SHARED:
            return self.send_alone({name: value for name, value in complete.items() if value is not None})
        return self.send(complete, options.images_to_pull(context, step.module))

    def _announce(self, arguments: Json) -> None:
        if self.is_shown and not self.check_mode:
            defaults = {name: each.get("default") for name, each in payload.module(self.module_name).options.items()}
            plan = self.variables.get("k8s_plan", {})
            is_running = bool(plan.get("is_built") or self.host != plan.get("control_plane"))
            if awaited := waits.announcement(self.module_name, {**defaults, **arguments}, is_running):
                output.say(f"{self.host}: waiting for {awaited}")
