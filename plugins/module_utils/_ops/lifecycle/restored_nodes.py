"""After a restore, the cluster still describes the nodes and their workloads as they were when the backup was taken."""

from __future__ import annotations

import json

from ..._host.kube import node_objects
from ..._host.kube.kubectl import SYSTEM, Kubectl
from ..._host.kubeadm import kubeadm
from ..._host.system import state
from ..._model.base.values import Json
from ..._model.kube import objects, readiness

_GONE = {"type": "Ready", "status": "Unknown", "reason": "Restored", "message": "It has not joined since the restore."}


def is_awaited(node: Json) -> bool:
    """Whether the restore has cleared this node, and it has yet to join again."""
    return readiness.condition(node, "Ready").get("reason") == _GONE["reason"]


def update_cluster() -> None:
    """After a restore, delete the Nodes that are gone, and mark those that must join again as not Ready.

    A node that comes back so keeps its labels. kubeadm lets it join only while it is not Ready.
    """
    record, kubectl = state.load(state.RESTORE), Kubectl()
    if record is None:
        return
    for name in node_objects.names(kubectl):
        if name not in record["nodes"]:
            node_objects.delete(kubectl, name)
        elif name not in (kubeadm.node_name(), *record["kept_nodes"]):
            kubectl.patch({"status": {"conditions": [_GONE], "addresses": None}}, "node", name, "--subresource=status")
            node_objects.delete_static_pods(kubectl, name)
    # This node's pod has started with the backup's ConfigMap, which may name another endpoint.
    own = ("--selector=k8s-app=kube-proxy", f"--field-selector=spec.nodeName={kubeadm.node_name()}")
    kubectl.run("delete", "pods", SYSTEM, *own, "--wait=false")
    _clear_workloads_status(kubectl)
    state.forget(state.RESTORE)


def _clear_workloads_status(kubectl: Kubectl) -> None:
    """Mark every workload as not ready, until the controller manager has counted its pods again.

    Otherwise a wait for a workload would end at once, as the restored status says that its pods are ready.
    """
    workloads = kubectl.get("replicasets,deployments,daemonsets,statefulsets", "--all-namespaces")
    patch = json.dumps({"status": dict.fromkeys(("observedGeneration", "readyReplicas", "availableReplicas"))})
    # An admission webhook that does not run yet may refuse the patch. That must not stop the restore.
    arguments = ("patch", "--subresource=status", "--type=merge", f"--patch={patch}")
    kubectl.on(map(objects.reference, workloads), *arguments, check=False)
