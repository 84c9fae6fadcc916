"""flannel, the default pod network."""

from __future__ import annotations

from ..description import CNI, AddOn, PodNetwork
from . import manifest

FLANNEL = AddOn(
    name="flannel",
    title="flannel",
    role=CNI,
    module="cni_flannel",
    options={
        "pod_cidr": "pod_cidr",
        "version": "versions.flannel",
        "checksum": "checksums.flannel",
        "image": "images.flannel",
        "cni_plugin_image": "images.flannel_cni_plugin",
    },
    version="0.28.9",
    manifest_url="https://github.com/flannel-io/flannel/releases/download/v{version}/kube-flannel.yml",
    images={
        "flannel": "ghcr.io/flannel-io/flannel:v{version}",
        "flannel_cni_plugin": "ghcr.io/flannel-io/flannel-cni-plugin",  # only the manifest knows its tag
    },
    ports_between_nodes=[("udp", "8472")],
    health_ports=[8081],
    kernel_modules=["vxlan"],
    pod_prefixes=["kube-flannel_"],
    paths=["/run/flannel", "/var/lib/cni/flannel"],
    cni_plugins=["flannel"],
    interfaces=["cni0", "flannel.1", "flannel-v6.1"],
    chain_prefixes=["FLANNEL-"],
    table_prefixes=["flannel"],
    network=PodNetwork(
        configuration_file="10-flannel.conflist",
        name="cbr0",
        advice="flannel needs UDP 8472 between all nodes. If that is open, turn off checksum offload on flannel.1, "
        "which breaks TCP on VMware: `ethtool -K flannel.1 tx-checksum-ip-generic off`.",
        adapt_copy=manifest.adapted,
    ),
)
