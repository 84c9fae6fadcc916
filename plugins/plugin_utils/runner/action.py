"""The base of our actions. It gives the other folders plain names for Ansible's private ones."""

from __future__ import annotations

import io
import shlex
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ansible import context
from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.action import ActionBase
from ansible.plugins.loader import module_loader
from ansible.template import Templar

from ...module_utils._host.system import files
from ...module_utils._model.base.errors import ANY_INVENTORY, PortsideError, message_of
from ...module_utils._model.base.values import Json
from . import output, streams
from .output import Event

COLLECTION = Path(__file__).resolve().parents[3]
_HOST_LISTS = ("ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch")
_GENERATED = "portside_k8s"


class Action(ActionBase):
    """Runs on the controller, and may run a module on the task's host."""

    _requires_connection = False
    variables: Json

    @abstractmethod
    def act(self) -> Json:
        """Do the task's work, and return its result."""

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self.variables = task_vars or {}
        try:
            result = {"changed": False, **self.act()}
        except (PortsideError, OSError) as error:
            result = {"failed": True, "msg": message_of(error)}
        if isinstance(result.get("msg"), str):
            result["msg"] = self.with_inventory(result["msg"])
        warnings = result.pop("warned", [])
        if self.is_shown:
            self._show(result.get("changes", []) if result.get("changed") else [], warnings)
        return result

    def _show(self, changes: list[str], warnings: list[str]) -> None:
        host, part = self.host if self._requires_connection else "controller", str(self.part)
        output.remember([*(Event(part, host, each) for each in changes), *(Event("", host, each) for each in warnings)])
        if changes and not self.diff_mode:  # a diff has them as its headings
            output.say("\n".join(f"{host}{' (dry run)' if self.check_mode else ''}: {each}" for each in changes))

    def with_inventory(self, message: str) -> str:
        """Put this run's inventory into the commands that a message proposes."""
        sources = self.variables.get("ansible_inventory_sources", [])
        own = " ".join(f"-i {shlex.quote(str(each))}" for each in sources)
        return message.replace(ANY_INVENTORY, own or ANY_INVENTORY)

    @property
    def host(self) -> str:
        """The host that the task acts on."""
        return str(self._task.delegate_to or self.variables["inventory_hostname"])

    @property
    def module_name(self) -> str:
        return str(self._task.action).rpartition(".")[2]

    @property
    def args(self) -> Json:
        return dict(self._task.args)

    @property
    def written_args(self) -> Json:
        """Those that the task itself has, without the play's module_defaults."""
        source = self._task.get_ds()
        written = {*(source.get(self._task.action) or ()), *source.get("args", ())}
        return {name: value for name, value in self.args.items() if name in written}

    @property
    def check_mode(self) -> bool:
        return bool(self._task.check_mode)

    @property
    def diff_mode(self) -> bool:
        return bool(self._task.diff)

    @property
    def part(self) -> str | None:
        """The role or the playbook of this collection that has the task. None for a task of the user's."""
        path = Path(self._task.get_path().rpartition(":")[0]).resolve()
        if path.is_relative_to(COLLECTION / "roles"):
            return path.parents[1].name
        return path.stem if path.parent == COLLECTION / "playbooks" else None

    @property
    def runs_only_our_playbooks(self) -> bool:
        """Whether the command line names no playbook of the user's."""
        return all(
            name.startswith("portside.k8s.") or Path(name).resolve().parent in (COLLECTION, COLLECTION / "playbooks")
            for name in context.CLIARGS["args"]
        )

    @property
    def is_shown(self) -> bool:
        """Whether the task's work is printed. One that only asks what would change has `changed_when: false`."""
        return bool(self.part) and not self._task.no_log and self._task.changed_when != [False]

    @property
    def play(self) -> Any:
        return self._task.get_play()

    @property
    def play_id(self) -> str:
        return str(self.play._uuid)

    @property
    def tags(self) -> set[str]:
        """The task's, with those of its play."""
        return set(self._task.tags)

    @property
    def templating(self) -> tuple[Templar, DataLoader]:
        return self._templar, self._loader

    @property
    def inventory_manager(self) -> Any:
        return self._task.get_variable_manager()._inventory

    @property
    def parsed_sources(self) -> list[Any]:
        """The inventory's sources that Ansible could read."""
        return list(self.inventory_manager._inventory.processed_sources)

    @property
    def extra_variables(self) -> list[str]:
        return list(map(str, self._task.get_variable_manager().extra_vars))

    def variables_of(self, name: str) -> Json:
        """A host's variables as this task would see them. hostvars lacks those of plays and roles."""
        host = self.inventory_manager.get_host(name)
        # Left to itself, Ansible would list all hosts again for each.
        found = self._task.get_variable_manager().get_vars(
            self.play, host, self._task, _hosts=[name], _hosts_all=[name]
        )
        return {**found, **{each: self.variables[each] for each in _HOST_LISTS}}

    def options(self, argument_spec: Json, **constraints: Any) -> Json:
        """The task's arguments, checked and with their defaults."""
        return dict(ActionBase.validate_argument_spec(self, argument_spec, **constraints)[1])

    def find_file(self, name: str) -> str:
        """Find a file on the controller, as the copy module does."""
        try:
            return str(ActionBase._find_needle(self, "files", name))
        except AnsibleError:
            raise PortsideError(f"there is no file {name} on the controller.") from None


class RemoteAction(Action):
    """Runs a module on the task's host."""

    _requires_connection = True
    _supports_async = True

    def execute(self, arguments: Json, module: str | None = None) -> Json:
        """Run the task's module, or another."""
        is_async = bool(self._task.async_val)
        return dict(self._execute_module(module, arguments, task_vars=self.variables, wrap_async=is_async))

    def execute_source(self, source: str, arguments: Json) -> Json:
        """Run a module that has no file. The source must be the same throughout a run, as Ansible packs it once."""
        path = output.RUN_FOLDER / _GENERATED / f"{_GENERATED}.py"
        if not path.exists():
            files.write(path, source)
        module_loader.add_directory(str(path.parent))
        return self.execute(arguments, f"ansible.legacy.{_GENERATED}")

    def _update_module_args(self, module_name: str, *arguments: Any, **keywords: Any) -> None:
        """The node's journal has a call under the name of the task's module."""
        name = self._task.action if module_name.endswith(_GENERATED) else module_name
        super()._update_module_args(name, *arguments, **keywords)

    def output_without_become(self, command: str) -> str:
        """What a shell command prints, when the user that logs in runs it."""
        return str(ActionBase._low_level_execute_command(self, command, sudoable=False)["stdout"])

    def add_to_environment(self, name: str, value: str) -> None:
        """Give the task's modules this variable."""
        self._task.environment = [*(self._task.environment or []), {name: value}]

    def set_connection_timeout(self, seconds: int) -> None:
        self._connection.set_option("timeout", seconds)

    @contextmanager
    def remote_file(self, name: str) -> Iterator[str]:
        """A path in a private folder on the host, which is removed afterwards."""
        shell = self._connection._shell
        try:
            yield shell.join_path(shell.tmpdir or self._make_tmp_path(), name)
        finally:
            ActionBase._remove_tmp_path(self, shell.tmpdir, force=True)

    def put_file(self, local: Path, remote: str) -> None:
        self._connection.put_file(str(local), remote)

    def upload(self, local: Path) -> str:
        """Copy a file into a private folder on the host, which goes when the task ends. Returns its path there."""
        shell = self._connection._shell
        self.put_file(local, remote := str(shell.join_path(shell.tmpdir or self._make_tmp_path(), local.name)))
        return remote

    def fetch_file(self, remote: str, local: Path) -> None:
        self._connection.fetch_file(remote, str(local))

    def read_remote(self, remote: str, copy_to: IO[bytes]) -> IO[bytes]:
        """A file on the host as a stream, which touches no disk here. What is read is also written to `copy_to`."""
        return io.BufferedReader(streams.Download(self._connection, remote, copy_to))

    def write_remote(self, source: IO[bytes], remote: str) -> None:
        streams.upload(self._connection, source, remote)
