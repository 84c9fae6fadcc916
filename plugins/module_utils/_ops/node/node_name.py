"""A node keeps the name that it joined with. Left alone, its kubelet takes the host's name anew at each start."""

from __future__ import annotations

from functools import partial

from ..._host.kubeadm import kubeadm
from ..._host.node import kubelet
from ..._host.system import files, network, systemd
from ..plan import Plan

_FLAGS = 'KUBELET_KUBEADM_ARGS="'


def converge(result: Plan) -> None:
    text = files.read(kubeadm.KUBELET_FLAGS) or ""
    if not kubeadm.is_member() or _FLAGS not in text or kubeadm.kubelet_flag(kubeadm.NAME_FLAG):
        return
    name = kubeadm.node_name()
    pinned = text.replace(_FLAGS, f"{_FLAGS}--{kubeadm.NAME_FLAG}={name} ", 1)
    write = partial(files.write, kubeadm.KUBELET_FLAGS, pinned, files.mode(kubeadm.KUBELET_FLAGS))
    result.change(f"keep the node's name {name} in {kubeadm.KUBELET_FLAGS}", write)
    if name != network.host_name():  # it may have started under the new one
        result.change(f"restart {kubelet.UNIT}", partial(systemd.restart, kubelet.UNIT))
