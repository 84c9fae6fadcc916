"""The kubelet's fields that one node has beside the cluster's, and the fields whose change needs an empty node."""

from __future__ import annotations

from collections.abc import Iterable

from ..base import values
from ..base.errors import refuse, setting
from ..base.values import Json, dig
from ..kubeadm import kubeadm_config
from ..kubeadm.kubeadm_config import KUBELET

# On a Node: the dotted paths of its own fields, which are not held against the cluster's ConfigMap.
ANNOTATION = "portside.k8s/kubelet-fields"
# Other parts of the cluster depend on these.
_SHARED = (
    "cgroupDriver",
    "cgroupRoot",
    "cgroupsPerQOS",
    "clusterDomain",
    "port",
    "serverTLSBootstrap",
    "rotateCertificates",
)
# The kubelet admits its pods anew by these, or exits as its record of their cores and memory no longer fits.
# Each has its default, and the policy under which it counts.
_ALWAYS, _CORES, _MEMORY = None, ("cpuManagerPolicy", "static"), ("memoryManagerPolicy", "Static")
_NEED_EMPTY_NODE = {
    "cpuManagerPolicy": ("none", _ALWAYS),
    "memoryManagerPolicy": ("None", _ALWAYS),
    "topologyManagerPolicy": ("none", _ALWAYS),
    "topologyManagerScope": ("container", _ALWAYS),
    "topologyManagerPolicyOptions": (None, _ALWAYS),
    **dict.fromkeys(
        ("cpuManagerPolicyOptions", "reservedSystemCPUs", "kubeReserved.cpu", "systemReserved.cpu"), (None, _CORES)
    ),
    "reservedMemory": (None, _MEMORY),
}


def parse(value: object) -> Json:
    """Parse one node's fields."""
    fields = kubeadm_config.body(kubeadm_config.document(KUBELET, values.mapping(value)))
    refuse(
        f"{name} must be the same on all nodes. Move it to {setting(KUBELET)}." for name in _SHARED if name in fields
    )
    return fields


def names(fields: Json) -> list[str]:
    """The dotted path of each field."""
    return sorted(".".join(path) for path, _ in values.leaves(fields))


def annotated(node: Json) -> list[str]:
    return list(filter(None, dig(node, "metadata", "annotations", ANNOTATION, default="").split(",")))


def without(configuration: Json, own: Iterable[str]) -> Json:
    """The cluster's configuration without the fields that a node has its own values for."""
    starts = tuple(f"{name}." for name in own)
    paths = [path for path, _ in values.leaves(configuration) if f"{'.'.join(path)}.".startswith(starts)]
    return values.patched(configuration, [(path, None) for path in paths])


def needing_empty_node(old: Json, new: Json) -> list[str]:
    """The fields whose change between these two whole configurations needs a drained node."""
    return [
        name
        for name, (default, policy) in _NEED_EMPTY_NODE.items()
        if (policy is None or new.get(policy[0]) == policy[1])
        and (dig(old, *name.split(".")) or default) != (dig(new, *name.split(".")) or default)
    ]


def may_need_empty_node(*configurations: Json) -> bool:
    """Whether one of these sets a policy, without which no change needs a drained node."""
    return any(name in each for each in configurations for name in _NEED_EMPTY_NODE if "Manager" in name)
