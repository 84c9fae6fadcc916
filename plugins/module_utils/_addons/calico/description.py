"""Calico, a pod network that enforces NetworkPolicies."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..._model.base.units import CNI_FOLDER
from ..._model.releases import versions
from ..description import CNI, AddOn, PodNetwork
from . import manifest


def _with_its_images(described: AddOn, settings: Mapping[str, Any]) -> AddOn:
    """From 3.33, one image stands for two earlier ones."""
    is_merged = versions.numbers(settings["versions"]["calico"]) >= (3, 33)
    absent = ("calico_cni", "calico_kube_controllers") if is_merged else ("calico",)
    return replace(described, images={name: each for name, each in described.images.items() if name not in absent})


CALICO = AddOn(
    name="calico",
    title="Calico",
    role=CNI,
    module="cni_calico",
    options={
        "pod_cidr": "pod_cidr",
        "version": "versions.calico",
        "checksum": "checksums.calico",
        "images": "images",
        "mtu": "cni_mtu",
    },
    version="3.32.1",
    manifest_url="https://raw.githubusercontent.com/projectcalico/calico/v{version}/manifests/calico.yaml",
    images={ours: f"quay.io/calico/{name}:v{{version}}" for name, ours in manifest.IMAGES.items()},
    # BGP, VXLAN and IP-in-IP.
    ports_between_nodes=[("tcp", "179"), ("udp", "4789"), ("4", "")],
    health_ports=[9099],
    policy_containers=["calico-node"],
    pod_prefixes=["kube-system_calico-"],
    paths=[f"{CNI_FOLDER}/calico-kubeconfig", "/var/lib/calico", "/var/log/calico", "/run/calico"],
    cni_plugins=["calico", "calico-ipam"],
    interfaces=["vxlan.calico", "vxlan-v6.calico"],
    chain_prefixes=["cali-"],
    table_prefixes=["calico"],
    addressed_interfaces=["tunl0"],
    route_protocols={"bird": "bird", "80": "calico-node"},
    network=PodNetwork(
        configuration_file="10-calico.conflist",
        name="k8s-pod-network",
        advice="Calico needs TCP 179 and IP-in-IP (protocol 4) between all nodes, or UDP 4789 with VXLAN.",
        uses_node_subnets=False,
        overhead=20,
        unmanaged=["cali*", "tunl*", "vxlan.calico", "vxlan-v6.calico", "wireguard.cali", "wg-v6.cali"],
        adapt_copy=manifest.adapted,
    ),
    for_settings=_with_its_images,
)
