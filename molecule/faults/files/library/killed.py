"""Run an operation, and die as by `kill -9` after its nth step."""

import os
import signal

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.portside.k8s.plugins.module_utils._host.kubeadm import config_maps
from ansible_collections.portside.k8s.plugins.module_utils._host.system import commands, files, systemd
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops.control_plane import apiserver_args
from ansible_collections.portside.k8s.plugins.module_utils._ops.kubeadm import kubeadm_init
from ansible_collections.portside.k8s.plugins.module_utils._ops.node import kubelet_config

OPERATIONS = {"apiserver_args": apiserver_args, "kubeadm_init": kubeadm_init, "kubelet_config": kubelet_config}
STEPS = ((files, "write"), (files, "remove"), (config_maps, "write"), (systemd, "restart"), (commands, "wait_steady"))


def main():
    module = AnsibleModule({"operation": {}, "options": {"type": "dict"}, "step": {"type": "int"}})
    countdown = iter(range(module.params["step"] - 1))

    def counted(function):
        def call(*arguments):
            try:
                return function(*arguments)
            finally:
                if next(countdown, None) is None:
                    os.kill(os.getpid(), signal.SIGKILL)

        return call

    for owner, name in STEPS:
        setattr(owner, name, counted(getattr(owner, name)))
    try:
        OPERATIONS[module.params["operation"]].plan(module.params["options"]).execute()
    except PortsideError as error:
        module.exit_json(msg=str(error))
    module.exit_json()


if __name__ == "__main__":
    main()
