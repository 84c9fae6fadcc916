"""A cluster's NetworkPolicies, and whether anything enforces them."""

from __future__ import annotations

from ..._addons.kube_network_policies import enforcement, manifest
from ..._addons.kube_network_policies.description import NETWORK_POLICIES
from ..._model.base.values import Json
from ..._model.kube import objects
from ..node import cni_files
from . import records
from .kubectl import Kubectl, parse


def listed(kubectl: Kubectl) -> list[Json]:
    return kubectl.get("networkpolicies", "--all-namespaces")


def enforcers(kubectl: Kubectl) -> list[Json]:
    return enforcement.enforcers(kubectl.get("daemonsets", "--all-namespaces"))


def is_installed(kubectl: Kubectl) -> bool:
    """Whether our add-on is on. Its record outlasts a deleted DaemonSet, and the other way round."""
    if NETWORK_POLICIES.setting in records.load(kubectl, records.ADD_ONS):
        return True
    return any(map(manifest.is_ours, parse(kubectl.lookup([manifest.DAEMON_SET]))))


def ignoring_network(kubectl: Kubectl) -> str | None:
    """The name of this node's pod network, if neither it nor anything else enforces NetworkPolicies."""
    cni = cni_files.known()
    return cni if cni in enforcement.NETWORKS and not enforcers(kubectl) else None


def in_effect(kubectl: Kubectl) -> list[Json]:
    """The NetworkPolicies, unless nothing enforces them."""
    found = listed(kubectl)
    return [] if found and ignoring_network(kubectl) else found


def facts(kubectl: Kubectl) -> Json:
    """Whether our add-on `is_on`, and references to the other `enforcers` and to the `policies`."""
    theirs = [item for item in enforcers(kubectl) if not manifest.is_ours(item)]
    return {
        "is_on": is_installed(kubectl),
        "enforcers": list(map(objects.reference, theirs)),
        "policies": list(map(objects.reference, listed(kubectl))),
    }
