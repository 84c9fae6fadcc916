"""Run the operation of any module that site.yml uses, by that module's name."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from .._model.values import Json
from .plan import Options, Plan

# Ansible packs what it sees imported. A node compiles each file at every call, so it loads only those that it uses.
if TYPE_CHECKING:
    from . import (  # noqa: F401
        cluster_nodes,
        cluster_verify,
        cni_add_ons,
        cni_bridge,
        floating_address,
        gateway_api,
        ingress,
        kube_apply,
        kubeadm_init,
        kubeadm_join,
        kubelet_certificates,
        kubelet_config,
        node_diagnose,
        node_facts,
        node_health,
        node_marks,
        node_peers,
        node_prepare,
        node_proxy,
        node_rollback,
        restore_check,
        tokens,
    )

_PLANNERS = {
    "cni_calico": ("cni_add_ons", "plan_calico"),
    "cni_flannel": ("cni_add_ons", "plan_flannel"),
    "cni_manifests": ("cni_add_ons", "plan_manifests"),
    "control_plane_vip": ("floating_address", "plan"),
    "ingress_traefik": ("ingress", "plan"),
    "join_credentials": ("tokens", "plan"),
}
LOCKING = (
    "control_plane_vip",
    "kubeadm_init",
    "kubeadm_join",
    "kubelet_config",
    "node_prepare",
    "node_proxy",
    "node_rollback",
)


def planner(module: str) -> Callable[[Options], Plan]:
    file, function = _PLANNERS.get(module, (module, "plan"))
    found: Callable[[Options], Plan] = getattr(
        importlib.import_module(f".{file}", __name__.rpartition(".")[0]), function
    )
    return found


def plan(call: Json) -> Plan:
    """A call has a `module`, its complete `options`, and perhaps images to `pull`."""
    result = planner(call["module"])(call["options"])
    if "pull" in call:
        from . import prefetch

        prefetch.add(result, call["pull"], call["options"]["kubernetes_version"], call["module"] == "kubeadm_init")
    return result
