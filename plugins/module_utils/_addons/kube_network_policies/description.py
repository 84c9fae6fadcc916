"""kube-network-policies, which enforces NetworkPolicies for a pod network that does not."""

from __future__ import annotations

from ..description import CNI, AddOn
from . import manifest

NETWORK_POLICIES = AddOn(
    name="kube_network_policies",
    title=manifest.NAME,
    role=CNI,
    module="network_policies",
    options={"version": "versions.kube_network_policies", "image": "images.kube_network_policies"},
    switch="network_policies",
    when_unset="on for a new cluster with flannel, where it can run",
    # A cluster counts as new until it has its pod network, so an interrupted first build still gets this.
    is_early=True,
    version="1.1.1",
    images={"kube_network_policies": "registry.k8s.io/networking/kube-network-policies:v{version}"},
    kernel_modules=["nft_queue"],
    packages=["nftables"],
    policy_containers=[manifest.NAME],
    pod_prefixes=[f"{manifest.NAMESPACE}_{manifest.NAME}-"],
    table_prefixes=[manifest.NAME],
)
