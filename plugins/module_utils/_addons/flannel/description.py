"""flannel, the default pod network."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ..._model.base.errors import NEW_CLUSTER, setting
from ..description import CNI, AddOn, PodNetwork
from . import manifest

_WIREGUARD = ("flannel-wg", "flannel-wg-v6")


def _with_backend(described: AddOn, settings: Mapping[str, Any]) -> AddOn:
    """VXLAN's port stays open with every backend, as the firewall changes before the nodes do."""
    network, backend = described.network, settings["flannel_backend"]
    if network is None or backend == manifest.USUAL_BACKEND:
        return described
    if backend == "host-gw":
        return replace(described, kernel_modules=[], network=replace(network, overhead=0, needs_one_subnet=True))
    ports = [*described.ports_between_nodes, ("udp", "51820"), ("udp", "51821")]
    return replace(
        described, kernel_modules=["wireguard"], ports_between_nodes=ports, network=replace(network, overhead=80)
    )


def _refuses_change(settings: Mapping[str, Any], interfaces: Collection[str]) -> str | None:
    """The other two backends replace each other's routes. WireGuard's one route would lose to those that they leave."""
    has_wireguard, wants_it = any(name in interfaces for name in _WIREGUARD), settings["flannel_backend"] == "wireguard"
    if has_wireguard == wants_it or not (has_wireguard or {"cni0", "flannel.1"} & set(interfaces)):
        return None
    return (
        f"{setting('flannel_backend')} cannot change {'to' if wants_it else 'from'} wireguard on a running cluster. "
        f"Set it back. {NEW_CLUSTER}"
    )


FLANNEL = AddOn(
    name="flannel",
    title="flannel",
    role=CNI,
    module="cni_flannel",
    options={
        "pod_cidr": "pod_cidr",
        "mtu": "cni_mtu",
        "backend": "flannel_backend",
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
    kernel_modules=["vxlan"],
    pod_prefixes=["kube-flannel_"],
    paths=["/run/flannel", "/var/lib/cni/flannel"],
    cni_plugins=["flannel"],
    interfaces=["cni0", "flannel.1", "flannel-v6.1", *_WIREGUARD],
    chain_prefixes=["FLANNEL-"],
    table_prefixes=["flannel"],
    networks_file="/run/flannel/subnet.env",
    network=PodNetwork(
        configuration_file="10-flannel.conflist",
        name="cbr0",
        advice="flannel needs UDP 8472 between all nodes, or 51820 with wireguard. With host-gw, the network must pass "
        "the pods' addresses. If that is open, turn off checksum offload on flannel.1, "
        "which breaks TCP on VMware: `ethtool -K flannel.1 tx-checksum-ip-generic off`.",
        overhead=50,
        unmanaged=["cni0", "flannel*"],
        adapt_copy=manifest.adapted,
    ),
    for_settings=_with_backend,
    refuses_change=_refuses_change,
)
