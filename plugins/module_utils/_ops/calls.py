"""Run the operation of any module that site.yml uses, by that module's name."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from .._model.base.values import Json
from .plan import Options, Plan

# Ansible packs what it sees imported. A node compiles each file at every call, so it loads only those that it uses.
if TYPE_CHECKING:
    from .._addons.bridge import operation as cni_bridge  # noqa: F401
    from .._addons.calico import operation as calico  # noqa: F401
    from .._addons.flannel import operation as flannel  # noqa: F401
    from .._addons.gateway_api import operation as gateway_api  # noqa: F401
    from .._addons.manifests import operation as manifests  # noqa: F401
    from .._addons.traefik import operation as ingress  # noqa: F401
    from .control_plane import floating_address, node_rollback  # noqa: F401
    from .health import cluster_nodes, cluster_verify, node_facts, node_health, node_peers  # noqa: F401
    from .kube import cni_add_ons, kube_apply  # noqa: F401
    from .kubeadm import kubeadm_init  # noqa: F401
    from .lifecycle import restore_check  # noqa: F401
    from .membership import kubeadm_join, tokens  # noqa: F401
    from .node import kubelet_certificates, kubelet_config, node_marks, node_prepare  # noqa: F401
    from .proxy import node_diagnose, node_proxy  # noqa: F401

_PLANNERS = {
    "cni_calico": ("._addons.calico.operation", "plan"),
    "cni_flannel": ("._addons.flannel.operation", "plan"),
    "cni_manifests": ("._addons.manifests.operation", "plan"),
    "control_plane_vip": ("._ops.control_plane.floating_address", "plan"),
    "join_credentials": ("._ops.membership.tokens", "plan"),
    "ingress_traefik": ("._addons.traefik.operation", "plan"),
    "cni_bridge": ("._addons.bridge.operation", "plan"),
    "gateway_api": ("._addons.gateway_api.operation", "plan"),
    "cluster_nodes": ("._ops.health.cluster_nodes", "plan"),
    "cluster_verify": ("._ops.health.cluster_verify", "plan"),
    "kube_apply": ("._ops.kube.kube_apply", "plan"),
    "kubeadm_init": ("._ops.kubeadm.kubeadm_init", "plan"),
    "kubeadm_join": ("._ops.membership.kubeadm_join", "plan"),
    "kubelet_certificates": ("._ops.node.kubelet_certificates", "plan"),
    "kubelet_config": ("._ops.node.kubelet_config", "plan"),
    "node_diagnose": ("._ops.proxy.node_diagnose", "plan"),
    "node_facts": ("._ops.health.node_facts", "plan"),
    "node_health": ("._ops.health.node_health", "plan"),
    "node_marks": ("._ops.node.node_marks", "plan"),
    "node_peers": ("._ops.health.node_peers", "plan"),
    "node_prepare": ("._ops.node.node_prepare", "plan"),
    "node_proxy": ("._ops.proxy.node_proxy", "plan"),
    "node_rollback": ("._ops.control_plane.node_rollback", "plan"),
    "restore_check": ("._ops.lifecycle.restore_check", "plan"),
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
    file, function = _PLANNERS[module]
    found: Callable[[Options], Plan] = getattr(importlib.import_module(file, __name__.rsplit(".", 2)[0]), function)
    return found


def plan(call: Json) -> Plan:
    """A call has a `module`, its complete `options`, and perhaps images to `pull`."""
    result = planner(call["module"])(call["options"])
    if "pull" in call:
        from .node import prefetch

        prefetch.add(result, call["pull"], call["options"]["kubernetes_version"], call["module"] == "kubeadm_init")
    return result
