"""The cluster's Node objects, and the pods that are bound to one."""

from __future__ import annotations

from .._model import objects
from .._model.values import Json
from .config_maps import SYSTEM
from .kubectl import Kubectl


def by_name(kubectl: Kubectl) -> dict[str, Json]:
    return objects.by_name(kubectl.get("nodes"))


def names(kubectl: Kubectl) -> list[str]:
    return kubectl.run("get", "nodes", "--output=jsonpath={.items[*].metadata.name}").stdout.split()


def delete(kubectl: Kubectl, name: str) -> None:
    """With its pods, which would otherwise count as running for another minute."""
    kubectl.run("delete", "node", name, "--ignore-not-found")
    kubectl.run(
        "delete", "pods", "--all-namespaces", f"--field-selector=spec.nodeName={name}", "--force", "--wait=false"
    )


def delete_static_pods(kubectl: Kubectl, name: str) -> None:
    """kubeadm finds etcd's members by these."""
    chosen = ("--selector=tier=control-plane", f"--field-selector=spec.nodeName={name}")
    kubectl.run("delete", "pods", SYSTEM, *chosen, "--force", "--wait=false")
