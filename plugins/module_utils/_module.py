"""What every module shares: its options, check mode, the result and the one error boundary."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ._host.kube.kubectl import ADMIN_KUBECONFIG
from ._host.system import lock
from ._model.base import masking
from ._model.base.errors import PortsideError, message_of
from ._model.base.values import Json
from ._ops.plan import Options, Plan

# An option that can hold a secret arrives inside this one, as JSON; see plugin_utils/runner/sealing.py.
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
WAIT_OPTIONS: Json = {"wait": {"type": "bool", "default": True}, "wait_timeout": {"type": "int", "default": 300}}


def run_module(
    argument_spec: Json,
    planner: Callable[[Options], Plan],
    locks: bool | Callable[[Options], bool] = False,
    **constraints: Any,
) -> None:
    module = AnsibleModule(argument_spec, supports_check_mode=True, **constraints)
    os.umask(0o022)  # pods that are not root must reach the folders that we and kubeadm make
    options = {**module.params, **json.loads(module.params.get("sealed") or "{}")}
    try:
        if (locks(options) if callable(locks) else locks) and not module.check_mode:
            lock.take()  # before the plan, which another run's changes would outdate
        plan = planner(options)
        result = plan.carry_out(module.check_mode, module._diff)
    except PortsideError as error:
        module.fail_json(msg=message_of(error, _secrets(options)))
    except PermissionError as error:
        module.fail_json(msg=f"{error}. This task needs root: set become: true.")
    except OSError as error:
        module.fail_json(msg=message_of(error, _secrets(options)))
    for warning in dict.fromkeys(plan.warnings):
        # With the host's name, as Ansible prints identical warnings once.
        module.warn(f"{os.uname().nodename}: {masking.text(warning, _secrets(options))}")
    module.exit_json(**result)


def _secrets(options: Json) -> set[str]:
    """The secrets among the options, as a program that we ran may repeat one without its name."""
    return masking.secrets_in({**options, "sealed": None})
