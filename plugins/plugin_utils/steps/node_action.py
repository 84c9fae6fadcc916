"""The action of the modules that run on a node."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property, partial

from ansible.utils.display import Display

from ...module_utils._host.system import timeouts
from ...module_utils._model.base import masking, scalars
from ...module_utils._model.base.errors import PREFIX, about
from ...module_utils._model.base.values import Json, dig
from ...module_utils._model.proxy import proxy
from ..inventory.reading import as_typed, repeats
from ..inventory.reading.reader import Reader
from ..inventory.reading.sources import Sources
from ..inventory.settings import SETTINGS
from ..runner import output
from ..runner.action import RemoteAction
from . import offline, options, payload, sealing, site, survey, waits
from .context import StepContext

# What a value without quotes means in each option. Ansible's own reading stays for the others, such as a time-out.
_READINGS = {
    **{name: setting.reading for name, setting in SETTINGS.items()},
    **dict.fromkeys(("args", "extra_args", "token", "volumes", "config"), scalars.as_typed),
    **dict.fromkeys(("labels", "taints", "node_selector", "nodes"), scalars.as_label),
    **dict.fromkeys(("definition", "sources"), scalars.as_kubectl),
    **dict.fromkeys(
        ("tcp_services", "udp_services", "version", "release", "namespace", "username", "password"), scalars.as_typed
    ),
    "values": scalars.with_numbers,
}


class NodeAction(RemoteAction):
    def act(self) -> Json:
        if self.args.get("from_plan"):
            return self._run_step()
        arguments = self.arguments()
        return self.send(payload.checked(self.module_name, arguments) if self.part else arguments)

    def arguments(self) -> Json:
        """The task's arguments, as they were typed. To Ansible, the password 0123 is 83."""
        given, sources = self.args, Sources(self.templating[1])
        for name in (name for name in given if name in _READINGS):
            with about(name):
                repeats.check_value(given[name], sources)
                given[name] = as_typed.read(given[name], sources, _READINGS[name])
        return given

    @cached_property
    def timeout_scale(self) -> float:
        """The setting, which also holds for a single module in a play of the user's."""
        is_set = f"{PREFIX}timeout_scale" in self.variables
        return (is_set and Reader(*self.templating).value(self.variables, "timeout_scale")) or 1

    def execute(self, arguments: Json, module: str | None = None) -> Json:
        if self.timeout_scale != 1:
            self.add_to_environment(timeouts.VARIABLE, str(self.timeout_scale))
        if self._lacks_yaml and self.module_name != "node_facts":  # that one tells what the host itself has
            self.add_to_environment("PYTHONPATH", self.upload(payload.yaml_archive()))
        return super().execute(arguments, module)

    @property
    def _lacks_yaml(self) -> bool:
        is_own = self.host == self.variables["inventory_hostname"]
        variables = self.variables if is_own else self.variables["hostvars"].get(self.host, {})
        return bool(variables.get("ansible_facts", {}).get("k8s_node", {}).get("lacks_yaml"))

    def context(self) -> StepContext:
        return StepContext(self.host, self.variables, Reader(*self.templating))

    def send(self, arguments: Json, pull: Sequence[str] = ()) -> Json:
        """Run the task's module: from the shared payload, or as any other module if the task is the user's."""
        name = self.module_name
        self._announce(arguments)
        if not (self.part or self.args.get("from_plan")):
            return self.execute(sealing.sealed(arguments))
        shown = {option: value for option, value in sealing.sealed(arguments).items() if option != "sealed"}
        Display().vvv(f"portside.k8s.{name}: {json.dumps(masking.tree(shown))}", host=self.host)
        return payload.send(
            self, {"call": payload.call(name, arguments, pull=pull), "locks": payload.module(name).locks}
        )

    def _run_step(self) -> Json:
        """Run the module with the options that its step takes from the plan."""
        step, context = site.BY_MODULE[self.module_name], self.context()
        given = {name: value for name, value in self.written_args.items() if name != "from_plan"}
        if self.host in context.plan.leaving:
            return {"skipped": True, "msg": "An earlier role has removed this node."}
        if (known := survey.known_result(step, context, given)) is not None:
            return known
        complete = step.complete_options(context, given)
        result = self._send_step(context, complete)
        if context.plan.offline and (lacking := result.get("lacking")):
            return offline.deliver(self, context.plan.offline, complete, lacking, partial(self._send_step, context))
        return result

    def _send_step(self, context: StepContext, complete: Json) -> Json:
        # Only a module that fetches has the first of these options, and only the ingress the second.
        if self.check_mode and ("download_mirrors" in complete or complete.get("proxied")):
            complete.update(self._proxy_not_stored_yet(context))
        return self.send(complete, options.images_to_pull(context, self.module_name))

    def _proxy_not_stored_yet(self, context: StepContext) -> Json:
        """The proxy options that this dry run would have stored by now. A module that fetches must use them."""
        if self.host != self.variables["inventory_hostname"]:
            if self.host not in self.variables["ansible_play_hosts"]:
                return {}
            context = StepContext(self.host, self.variables_of(self.host), context.reader)
        if not dig(context.variables, "_k8s_proxy", "changes"):
            return {}
        wanted = site.BY_MODULE["node_proxy"].complete_options(context, {})
        return {name: wanted[name] for name in (*proxy.OPTION_NAMES, "cluster_no_proxy")}

    def _announce(self, arguments: Json) -> None:
        is_repeated = dig(arguments, offline.OPTION, "folder")
        if self.is_shown and not self.check_mode and not is_repeated:
            defaults = {name: each.get("default") for name, each in payload.module(self.module_name).options.items()}
            plan = self.variables.get("k8s_plan", {})
            is_running = bool(plan.get("is_built") or self.host != plan.get("control_plane"))
            if awaited := waits.announcement(self.module_name, {**defaults, **arguments}, is_running):
                scale = "" if self.timeout_scale == 1 else f"; each limit counts {self.timeout_scale} times"
                output.say(f"{self.host}: waiting for {awaited}{scale}")
