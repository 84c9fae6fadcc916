"""Check portside_network_policies against the pod network and the manifests."""

from __future__ import annotations

from ....module_utils._addons import registry
from ....module_utils._addons.kube_network_policies import enforcement
from ....module_utils._addons.kube_network_policies.enforcement import SETTING
from ....module_utils._model.base.errors import PREFIX
from .. import manifests
from ..inventory import Inventory


def check(inventory: Inventory) -> None:
    cni, given, problems = inventory.cluster["cni"], inventory.cluster["network_policies"], inventory.problems
    items = manifests.known_objects(inventory.objects["manifests"])
    theirs, policies = enforcement.enforcers(items), enforcement.policies(items)
    if given and cni not in enforcement.NETWORKS:
        is_known = cni in registry.POD_NETWORKS
        cause = "enforces NetworkPolicies itself" if is_known else "leaves NetworkPolicies to your own pod network"
        problems.add(
            f"{SETTING} is for {' and '.join(enforcement.NETWORKS)}, and {PREFIX}cni {cni} {cause}. Remove {SETTING}."
        )
    elif given:
        problems.extend(map(enforcement.second_enforcer, theirs))
    # Only the cluster knows whether they are new, and whether the add-on was turned on earlier.
    elif given is None and cni == "bridge" and policies and not theirs and not problems.is_unread("network_policies"):
        problems.warn(
            f"{PREFIX}manifests: bridge ignores NetworkPolicies, so a run refuses to create "
            f"{enforcement.named(policies)} unless the cluster has something that enforces them. {enforcement.FIX}"
        )
