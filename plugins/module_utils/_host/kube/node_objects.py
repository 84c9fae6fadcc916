"""The cluster's Node objects, and the pods that are bound to one."""

from __future__ import annotations

import json
from collections.abc import Collection

from ..._model.base import addresses
from ..._model.base.values import Json
from ..._model.kube import objects
from ..._model.node import labels_and_taints
from ..._model.node.node_labelling import OUR_LABELS
from .kubectl import SYSTEM, Kubectl

_COLUMNS = (
    ".metadata.name",
    '.status.conditions[?(@.type=="Ready")].status',
    ".metadata.labels",
    ".status.nodeInfo.machineID",
    ".status.nodeInfo.kubeletVersion",
    ".status.addresses[*].address",
    '.status.addresses[?(@.type=="InternalIP")].address',
    ".spec.podCIDRs[*]",
)
_DOT = "\\."
_ROWS = "{range .items[*]}" + '{"\\t"}'.join(f"{{{column}}}" for column in _COLUMNS) + '{"\\n"}{end}'


def listed(kubectl: Kubectl, check: bool = True) -> list[Json]:
    """A summary of each node. The whole objects of a large cluster are many megabytes."""
    rows = kubectl.run("get", "nodes", f"--output=jsonpath={_ROWS}", check=check).stdout.splitlines()
    return [
        {
            "name": name,
            "is_ready": ready == "True",
            "is_control_plane": labels_and_taints.CONTROL_PLANE in json.loads(labels or "{}"),
            "machine_id": machine_id,
            "version": version.removeprefix("v"),
            "addresses": every.split(),
            "internal_addresses": internal.split(),
            "pod_cidrs": subnets.split(),
        }
        for name, ready, labels, machine_id, version, every, internal, subnets in (row.split("\t") for row in rows)
    ]


def labels_of_others(kubectl: Kubectl, names: Collection[str]) -> dict[str, Json]:
    """By node: those of these labels that it has, and that we have not set."""
    columns = f"{{.metadata.name}} {{.metadata.labels}} {{.metadata.annotations.{OUR_LABELS.replace('.', _DOT)}}}"
    rows = kubectl.run("get", "nodes", f'--output=jsonpath={{range .items[*]}}{columns}{{"\\n"}}{{end}}', check=False)
    return {
        node: {key: value for key, value in json.loads(labels or "{}").items() if key in {*names} - {*ours.split(",")}}
        for node, labels, ours in (row.split(" ") for row in rows.stdout.splitlines())
    }


def pod_subnets(nodes: list[Json]) -> list[Json]:
    """The address and pod subnet of each listed node that has both, as cni_bridge takes them."""
    found = []
    for node in nodes:
        internal, subnets = node["internal_addresses"], node["pod_cidrs"]
        if internal and subnets:
            one_each = list(addresses.by_family(",".join(reversed(internal))).values())[::-1]
            first = {"address": internal[0], "pod_cidr": subnets[0]}
            found.append({"name": node["name"], **first, "addresses": one_each, "pod_cidrs": subnets})
    return found


def by_name(kubectl: Kubectl) -> dict[str, Json]:
    return objects.by_name(kubectl.get("nodes"))


def names(kubectl: Kubectl) -> list[str]:
    return kubectl.run("get", "nodes", "--output=jsonpath={.items[*].metadata.name}").stdout.split()


def delete(kubectl: Kubectl, name: str) -> None:
    """Delete the Node and its pods, which would otherwise count as running for another minute."""
    kubectl.run("delete", "node", name, "--ignore-not-found")
    kubectl.run(
        "delete", "pods", "--all-namespaces", f"--field-selector=spec.nodeName={name}", "--force", "--wait=false"
    )


def delete_static_pods(kubectl: Kubectl, name: str) -> None:
    """Delete the node's control-plane mirror pods, by which kubeadm finds etcd's members."""
    chosen = ("--selector=tier=control-plane", f"--field-selector=spec.nodeName={name}")
    kubectl.run("delete", "pods", SYSTEM, *chosen, "--force", "--wait=false")
