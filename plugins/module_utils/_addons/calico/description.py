"""Calico, a pod network that enforces NetworkPolicies."""

from __future__ import annotations

from ..._model.base.units import CNI_FOLDER
from ..description import CNI, AddOn, PodNetwork
from . import manifest

CALICO = AddOn(
    name="calico",
    title="Calico",
    role=CNI,
    module="cni_calico",
    options={"pod_cidr": "pod_cidr", "version": "versions.calico", "checksum": "checksums.calico", "images": "images"},
    version="3.32.1",
    manifest_url="https://raw.githubusercontent.com/projectcalico/calico/v{version}/manifests/calico.yaml",
    images={ours: f"quay.io/calico/{name}:v{{version}}" for name, ours in manifest.IMAGES.items()},
    # BGP, VXLAN and IP-in-IP. ufw cannot name the last, but Calico admits it ahead of ufw's chains.
    ports_between_nodes=[("tcp", "179"), ("udp", "4789"), ("4", "")],
    health_ports=[9099],
    pod_prefixes=["kube-system_calico-"],
    paths=[f"{CNI_FOLDER}/calico-kubeconfig", "/var/lib/calico", "/var/log/calico"],
    cni_plugins=["calico", "calico-ipam"],
    interfaces=["vxlan.calico", "vxlan-v6.calico"],
    chain_prefixes=["cali-"],
    table_prefixes=["calico"],
    network=PodNetwork(
        configuration_file="10-calico.conflist",
        name="k8s-pod-network",
        advice="Calico needs TCP 179 and IP-in-IP (protocol 4) between all nodes, or UDP 4789 with VXLAN.",
        enforces_policies=True,
        uses_node_subnets=False,
        adapt_copy=manifest.adapted,
    ),
)
