# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..module_utils._host.system import files
from ..module_utils._model.base.errors import PREFIX, PortsideError, about
from ..module_utils._model.base.values import Json
from ..plugin_utils.adoption import description, inventory_file, members, output_files
from ..plugin_utils.backup import age
from ..plugin_utils.inventory import layout, loading, local_files
from ..plugin_utils.inventory.problems import Findings
from ..plugin_utils.inventory.reading.as_typed import plain
from ..plugin_utils.inventory.reading.reader import Reader
from ..plugin_utils.runner import output
from ..plugin_utils.runner.action import Action

OPTIONS: Json = {
    "stage": {"type": "str", "required": True, "choices": ["check", "hosts", "write", "secrets", "report"]},
    "registered": {"type": "list", "elements": "str", "default": []},
}
_ABOUT_PASSWORD = (
    "site.yml takes it out of kube-proxy, and out of each static pod that is not named above as keeping it. "
    "Your own files, etcd's history and the backups keep it, so change it afterwards."
)


class ActionModule(Action):
    def act(self) -> Json:
        options = self.options(OPTIONS)
        if options["stage"] == "report":
            return self._report(options["registered"])
        stages = {"check": self._check, "hosts": self._hosts, "write": self._write, "secrets": self._secrets}
        return stages[options["stage"]]()

    def _check(self) -> Json:
        """Check the inventory as far as it is needed: it may have no setting at all."""
        loading.check_without_settings(self)
        variables = self.variables_of(layout.nodes(self.variables["groups"])[0])
        if self._setting("take_over", variables):
            age.check_recipients(self._setting("backup_recipients", variables))
        with about(f"{PREFIX}adopt_output"):
            output_files.check(self._output(variables))
        return {}

    def _hosts(self) -> Json:
        """The cluster's other nodes, and how Ansible logs in to this control plane."""
        own = self.variables["hostvars"][self.host]
        others = inventory_file.other_hosts(self.host, plain(own["ansible_facts"]["k8s_node"]))
        return {"hosts": others, "login": inventory_file.login(own)}

    def _write(self) -> Json:
        facts = self._of_each_host("ansible_facts", "k8s_node")
        if members.is_managed(facts):
            output.say("portside.k8s.site runs this cluster already, and its inventory has the settings.")
            return {"is_managed": True}
        found, path = self._members(), self._output(self.variables)
        described, takes_over = description.of(found), self._setting("take_over", self.variables)
        is_dry_run = self.variables["ansible_check_mode"]
        with about(f"{PREFIX}adopt_output"):
            notes: Json = {"Settings": output_files.write(path, described.variables, is_dry_run)}
            for host in (host for host in facts if "_k8s_other_hosts" in self.variables["hostvars"][host]):
                listed = inventory_file.text(host, facts[host], self.variables["hostvars"][host])
                notes["Inventory"] = output_files.write(inventory_file.path_beside(path), listed, is_dry_run)
        if takes_over:
            members.require_all(found)
        if is_dry_run and not output_files.is_edited(path):
            files.write(path := output.RUN_FOLDER / "adopted.yml", described.variables)
        notes["Put into your vault"] = [f"{name}: {each.place}" for name, each in described.secrets.items()]
        notes["What we cannot manage"] = list(map(self.with_inventory, described.unmanaged))
        notes["Where the proxy's password lies open"] = described.open_password and [
            *described.open_password,
            _ABOUT_PASSWORD,
        ]
        has_etcd = "external" not in found.cluster["configuration"].get("etcd", {})
        return {"is_managed": False, "path": str(path), "takes_over": takes_over, "has_etcd": has_etcd, "notes": notes}

    def _secrets(self) -> Json:
        """The value of each vault variable that the user has not set yet."""
        secrets = description.of(self._members()).secrets
        return {"variables": {name: each.value for name, each in secrets.items() if name not in self.variables}}

    def _report(self, registered: list[str]) -> Json:
        """What the dry run has found, by the variables in which its tasks have registered their results."""
        changes, failures = Findings(), Findings()
        for host in map(str, self.variables["ansible_play_hosts"]):
            own = self.variables["hostvars"][host]
            for change in (change for name in registered for change in own.get(name, {}).get("changes", [])):
                changes.add(str(change), host)
            for line in str(own.get("ansible_failed_result", {}).get("msg", "")).splitlines():
                failures.add(line, host)
        takes_over = self._setting("take_over", self.variables)
        if failures.lines() and takes_over:
            raise PortsideError(
                "portside.k8s.site would stop at the error above, so the cluster is not taken over. "
                f"Correct {self._output(self.variables)} or the cluster, and run this again. No host was changed."
            )
        if failures.lines():
            advice = "correct the settings or the cluster, and run this again."
        elif takes_over and not self.variables["ansible_check_mode"]:
            advice = "run portside.k8s.site with the settings."
        else:
            advice = f"to make the cluster ours, run this with -e {PREFIX}take_over=true."
        notes = {"What site.yml would change": changes.lines(), "Where site.yml would stop": failures.lines()}
        return {"notes": {**notes, "Next": advice}}

    def _members(self) -> members.Members:
        facts, readings = self._of_each_host("ansible_facts", "k8s_node"), self._of_each_host("_k8s_reading", "reading")
        return members.checked(facts, readings, plain(self.variables["groups"][layout.CONTROL_PLANE]))

    def _of_each_host(self, variable: str, key: str) -> Json:
        hostvars = self.variables["hostvars"]
        return {str(host): plain(hostvars[host][variable][key]) for host in self.variables["ansible_play_hosts"]}

    def _setting(self, name: str, variables: Json) -> Any:
        return Reader(*self.templating).value(variables, name)

    def _output(self, variables: Json) -> Path:
        return local_files.expanded(self._setting("adopt_output", variables)).absolute()
