"""The action that keeps secrets out of -vvv and the node's journal.

Ansible masks each no_log value wherever it occurs in a result, so the password "admin" would corrupt
/etc/kubernetes/admin.conf. All options that can hold a secret therefore travel as one JSON text in
one no_log option, which occurs nowhere else.
"""

from __future__ import annotations

import json
from functools import partial
from typing import Any

from ansible.plugins.action import ActionBase

from ...module_utils._model.base.errors import PortsideError, message_of
from ...module_utils._model.base.values import Json, required
from ..inventory.settings import SETTINGS
from ..inventory.variables import plain
from .as_typed import Sources

SENSITIVE = (
    *("http_proxy", "https_proxy", "proxy_username", "proxy_password", "ca_certificates", "token"),
    *("download_mirrors", "registry_mirrors", "check_urls", "wanted", "certificate_key", "handover", "key_file"),
    *("config", "containerd_config", "control_plane_files", "definition", "src", "sources", "default_certificate"),
    *("args", "apiserver_args", "controller_manager_args", "scheduler_args", "etcd_args", "extra_args", "corefile"),
)
PLACEHOLDER = "(sealed)"
_TEXTS = {
    *(name for name, setting in SETTINGS.items() if not setting.has_numbers),
    *("args", "extra_args", "labels", "node_selector", "nodes", "token"),
}


def sealed(arguments: Json) -> Json:
    """A module's arguments, with those that can hold a secret moved into the option `sealed`."""
    secrets = {name: arguments[name] for name in SENSITIVE if arguments.get(name) is not None}
    if not secrets:
        return arguments
    return {**arguments, **dict.fromkeys(secrets, PLACEHOLDER), "sealed": json.dumps(secrets, default=str)}


class SealingAction(ActionBase):
    _supports_async = True

    def arguments(self, task_vars: Json) -> Json:
        """YAML reads the password 0123 as 83, so text is taken as it was typed."""
        given, sources = dict(self._task.args), Sources(self._loader)
        texts = [name for name in given if name in _TEXTS and given[name] is not None]
        return {**given, **{name: required(given, name, partial(plain, sources=sources)) for name in texts}}

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        try:
            arguments = self.arguments(task_vars or {})
        except PortsideError as error:
            return {"failed": True, "msg": message_of(error)}
        return dict(
            self._execute_module(
                module_args=sealed(arguments), task_vars=task_vars, wrap_async=bool(self._task.async_val)
            )
        )
