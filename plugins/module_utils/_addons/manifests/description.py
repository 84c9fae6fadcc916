"""A pod network from the user's own manifests."""

from __future__ import annotations

from ..description import CNI, AddOn

MANIFESTS = AddOn(
    name="manifests",
    title="your pod network",
    role=CNI,
    module="cni_manifests",
    options={"pod_cidr": "pod_cidr", "service_cidr": "service_cidr", "sources": "cni_manifests"},
)
