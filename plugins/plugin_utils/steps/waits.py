"""What a module may wait for, and for how long at most. A node can print nothing while its module runs.

The figures are the operations' own time-outs, and change with them.
"""

from __future__ import annotations

from ...module_utils._addons.registry import ADD_ONS
from ...module_utils._model.base.values import Json

_IMAGES = "the images (at most 30 min)"
_PODS = "each pod of the control plane that restarts (at most 3 min each)"
_KUBELET = "the kubelet to run with its new settings (at most 2 min)"
# By the module's name, or by its name and its stage or state. {name} is an option, in seconds.
_WAITS = {
    "node_prepare": "packages (at most 30 min), downloads (2 min without data) and containerd (2 min)",
    "kubeadm_init": f"{_IMAGES} and kubeadm init (15 min)",
    "kubeadm_init running": f"{_PODS}, and for the kubelet (2 min)",
    "kubeadm_join": f"{_IMAGES} and kubeadm join (15 min)",
    "kubelet_config": _KUBELET,
    "kubelet_certificates": "the kubelets' certificate requests (at most {wait_timeout} s)",
    "node_rollback undone": _PODS,
    "cluster_endpoint": "the new endpoint to answer (at most 90 s)",
    "secret_encryption": "the API server (at most 3 min), or for all Secrets to be stored again (10 min)",
    **dict.fromkeys(("key_rotation read", "key_rotation write", "key_rotation drop"), "the API server (at most 3 min)"),
    "key_rotation rewrite": "all Secrets to be stored again (at most 10 min), and for each member of etcd (15 min)",
    "etcd_maintenance": "each member of etcd (at most 15 min)",
    "cluster_nodes": "the nodes to get their pod subnets (at most {wait_timeout} s)",
    "network_policy_rules present": "kube-network-policies to get the packets (at most {wait_timeout} s)",
    "kube_apply": "the objects to be ready (at most {wait_timeout} s)",
    "manifests_entry": "{label} to be ready (at most {wait_timeout} s)",
    "helm_release": "the release (at most {wait_timeout} s, and as long for each hook)",
    "cluster_verify": "the nodes and add-ons to be ready (at most {wait_timeout} s), then for the probes (150 s)",
    "node_health": "DNS and the pods of the next worker (at most {wait_timeout} s)",
    "image_pull": "the images on {node_name} (at most {timeout} s)",
    "image_import": "the images (at most 30 min each)",
    "node_drain drained": "the pods to leave {node_name} (at most {timeout} s)",
    "node_remove": "the pods to leave each node (at most {drain_timeout} s)",
    "node_reset": "kubeadm reset (at most 10 min)",
    "node_upgrade fetch": "the downloads (at most 2 min without data)",
    "node_upgrade kubeadm": "kubeadm upgrade (at most 30 min)",
    "node_upgrade restart": "the node to be Ready (at most 5 min)",
    "node_reboot return": "the node and its pods to be ready (at most 10 min)",
    "node_certificates restart": _PODS,
    "node_certificates rejoin": "the kubelet's new certificate (at most 3 min)",
    "cluster_restore unpack": f"{_IMAGES} and etcd's restore (30 min)",
    "cluster_restore clear": "kubeadm reset (at most 10 min)",
    **{each.module: f"{each.title} to be ready (at most {{wait_timeout}} s for each pod)" for each in ADD_ONS.values()},
}


def announcement(module: str, options: Json, is_running: bool) -> str | None:
    """What this call waits for. None if it is quick. `is_running` is false for the host that builds the cluster."""
    # A running add-on is waited for whenever it is replaced. A new one may be left to the verify role.
    is_add_on = any(each.module == module for each in ADD_ONS.values())
    if is_add_on and options.get("state") == "absent":
        return None
    if is_add_on and not (options.get("wait") or (is_running and "wait" in options)):
        return None
    keys = (f"{module} {options.get('stage') or options.get('state')}", f"{module} running" * is_running, module)
    return next((_WAITS[key].format_map(options) for key in keys if key in _WAITS), None)
