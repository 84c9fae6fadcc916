"""What every module shares: its options, check mode, the result and the one error boundary."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from ansible.module_utils.basic import AnsibleModule

from ._host.kube.kubectl import ADMIN_KUBECONFIG
from ._host.system import files, importer, lock, network, state, system_python
from ._model.base import masking
from ._model.base.errors import PortsideError, message_of
from ._model.base.values import Json
from ._ops.plan import Options, Plan

# An option that can hold a secret arrives inside this one, as JSON; see plugin_utils/steps/sealing.py.
SEALED_OPTIONS: Json = {"sealed": {"type": "str", "no_log": True}}
PROXY_OPTIONS: Json = {
    "http_proxy": {"type": "str"},
    "https_proxy": {"type": "str"},
    "no_proxy": {"type": "raw"},
    "proxy_username": {"type": "str"},
    "proxy_password": {"type": "str", "no_log": True},
    "ca_certificates": {"type": "raw"},
    "use_proxy": {"type": "bool"},
    **SEALED_OPTIONS,
}
DOWNLOAD_OPTIONS: Json = {**PROXY_OPTIONS, "download_mirrors": {"type": "raw"}}
OFFLINE_OPTIONS: Json = {"offline_bundle": {"type": "raw"}}
EXPOSURE_OPTIONS: Json = {"proxy_expose_credentials": {"type": "bool"}}
OVERRIDE_OPTIONS: Json = {"on_override": {"type": "str", "choices": ["error", "warn"], "default": "error"}}
CHANGE_OPTIONS: Json = {**OVERRIDE_OPTIONS, "allow_irreversible": {"type": "bool", "default": False}}
NODE_PORT_OPTIONS: Json = {"node_port_range": {"type": "raw"}, "node_port_reserved": {"type": "raw"}}
TOLERATION_OPTIONS: Json = {"tolerations": {"type": "list", "elements": "dict", "default": []}}
CHECKPOINT_OPTIONS: Json = {"checkpoint": {"type": "bool", "default": False}}
NODE_OPTIONS: Json = {"node_name": {"type": "str"}, "node_address": {"type": "str"}}
KUBECONFIG_OPTIONS: Json = {"kubeconfig": {"type": "path", "default": ADMIN_KUBECONFIG}}
PROBE_OPTIONS: Json = {
    "write_probes": {"type": "bool", "default": False},
    "http_port": {"type": "int"},
    "https_port": {"type": "int"},
}
HELM_OPTIONS: Json = {
    "helm_version": {"type": "str"},
    "helm_checksum": {"type": "str"},
    "registry_mirrors": {"type": "raw"},
    "allow_irreversible": CHANGE_OPTIONS["allow_irreversible"],
}
WAIT_OPTIONS: Json = {"wait": {"type": "bool", "default": True}, "wait_timeout": {"type": "int", "default": 300}}


@dataclass(frozen=True)
class Module:
    """A module that runs on a node: its options, and the function that plans its work."""

    options: Json
    plan: Callable[[Options], Plan]
    # Whether it waits for other runs that change this node.
    locks: bool = False
    # Such as required_if, as AnsibleModule takes them.
    constraints: Json = field(default_factory=dict)

    def run(self) -> None:
        module = AnsibleModule(self.options, supports_check_mode=True, **self.constraints)
        files.use_usual_umask()
        system_python.borrow_yaml()
        options = {**module.params, **json.loads(module.params.get("sealed") or "{}")}
        try:
            if options.get("locks", self.locks) and not module.check_mode:
                lock.take()  # before the plan, which another run's changes would outdate
            plan = self.plan(options)
            result = plan.carry_out(module.check_mode, module._diff)
        except PermissionError as error:
            module.fail_json(msg=f"{error}. This task needs root: set become: true.")
        except (PortsideError, OSError) as error:
            module.fail_json(msg=message_of(error, _secrets(options)))
        if not module.check_mode and files.is_folder(state.FOLDER):  # a host that is no node of ours gets no file
            importer.keep_compiled()
        secrets = _secrets(options) if plan.warnings else ()
        warned = [masking.text(each, secrets) for each in plan.warnings]
        for warning in warned:  # with the host's name, as Ansible prints identical warnings once
            module.warn(f"{network.host_name()}: {warning}")
        # Ansible hides its own list from the action, which keeps the warnings for the run's summary.
        module.exit_json(**result, **({"warned": warned} if warned else {}))


def _secrets(options: Json) -> set[str]:
    """The secrets among the options, as a program that we ran may repeat one without its name."""
    return masking.secrets_in({**options, "sealed": None})
