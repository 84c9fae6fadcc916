"""A pod network from the user's own manifests."""

from __future__ import annotations

from ..description import CNI, HELM_SETTINGS, AddOn

MANIFESTS = AddOn(
    name="manifests",
    title="your pod network",
    role=CNI,
    module="cni_manifests",
    options={"pod_cidr": "pod_cidr", "service_cidr": "service_cidr", "sources": "cni_manifests", **HELM_SETTINGS},
    # Cilium's, for which the manual has a recipe.
    policy_containers=["cilium-agent"],
    pod_prefixes=["kube-system_cilium-"],
    paths=["/etc/cni/net.d/05-cilium.conflist", "/run/cilium", "/etc/sysctl.d/99-zzz-override_cilium.conf"],
    cni_plugins=["cilium-cni"],
    interfaces=["cilium_host", "cilium_vxlan"],
    chain_prefixes=["CILIUM_", "OLD_CILIUM_"],
)
