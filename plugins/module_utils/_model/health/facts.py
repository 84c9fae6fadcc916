"""What node_facts reports of a host, as the fact k8s_node."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, TypedDict

from ..base.values import Json

# A control plane whose `kubeadm init` was cut short is "initialising".
Role = Literal["control_plane", "worker", "initialising"]


class Machine(TypedDict):
    """The operating system and the hardware."""

    system: str
    families: list[str]
    has_apt: bool
    has_dnf: bool
    firewalls: list[str]
    is_firewall_opened: bool
    has_systemd: bool
    has_packaged_kubelet: bool
    architecture: str
    glibc: str
    kernel: str
    kernel_modules: list[str]
    # Each module that modprobe's configuration keeps from loading, with the file.
    switched_off_modules: dict[str, str]
    # Whether the package with the rest of the kernel's modules is needed, and missing.
    has_modules_to_install: bool
    cgroup_version: int
    cgroup_controllers: list[str]
    cores: int
    memory: int
    # For each folder, the bytes that are `free` and the `total`.
    disks: dict[str, dict[str, int]]
    machine_id: str
    product_uuid: str


class Mount(TypedDict):
    point: str
    kind: str
    options: list[str]


class Setup(TypedDict):
    """What others have made of the host, as far as it is in a node's way."""

    # The file system of each folder that we or the kubelet write to.
    mounts: dict[str, Mount]
    dangling_links: list[str]
    # The enabled units of other distributions of Kubernetes.
    other_units: list[str]
    # By unit, a drop-in that replaces its command.
    overrides: dict[str, str]
    # The names of those in /etc/default/kubelet.
    kubelet_flags: list[str]
    # Whether fapolicyd would deny our programs.
    has_fapolicyd: bool
    # Of the sysctls that were asked about, those that the kernel lacks or that may not be set.
    unusable_sysctls: list[str]


class Leftovers(TypedDict):
    """What an earlier cluster or another container tool has left. A member has its own cluster's here."""

    cni_files: list[str]
    interfaces: list[str]
    kubeadm_files: list[str]
    # etcd's folder, unless it is empty.
    etcd_folder: str | None


class Addresses(TypedDict):
    """The node's interface. The lists have one entry for each family. All is empty where none was found."""

    address: str
    network: str
    mac: str
    mtu: int
    addresses: list[str]
    networks: list[str]


class ClusterFacts(TypedDict):
    """What a host knows of its cluster. Only a control plane whose cluster `answers` knows its nodes."""

    answers: bool
    nodes: list[Json]
    ready_nodes: list[Json]
    pod_subnets: list[Json]
    # By node name: the labels that we have not set, of those that were asked about.
    node_labels: dict[str, Json]
    traffic: Json | None
    # What _host/kube/network_policies.py reports. A restored cluster that has yet to start has only `is_on`.
    network_policies: Json | None
    disk_problems: list[str]
    lost_data: list[str]
    has_signed_kubelet: bool
    kubelet_patch: Json | None
    etcd_members: list[Json]
    endpoint: str | None
    member_since: float | None
    kubelet_version: str | None
    upgrading_to: str | None
    is_interrupted: bool
    has_checkpoint: bool
    encryption: str | None
    # The names of the keys that this API server has, and whether encryption outlasts the hardening profile.
    encryption_keys: list[str]
    keeps_encryption: bool
    expiring: list[Json]


class ReportedFacts(Addresses, ClusterFacts):
    """All that the host itself says."""

    name: str
    role: Role | None
    machine: Machine
    setup: Setup
    leftovers: Leftovers
    time: float
    # Why the wanted name or address cannot be had, and the facts that differ once the host has left its cluster.
    problems: list[str]
    once_cleared: Json | None
    registered_name: str | None
    has_run_kubeadm: bool
    is_prepared: bool
    # Whether this is a member without PyYAML, as one that somebody else has set up may be.
    lacks_yaml: bool
    is_joining: bool
    all_addresses: list[str]
    # Each is an interface's name and its network.
    other_networks: list[list[str]]
    endpoint_addresses: list[str]
    has_vip: bool
    vip_answers: bool
    # The ingress's floating address that this host shares, and whether a host answers at the wanted one if not.
    ingress_vip: str | None
    ingress_vip_answers: bool
    ca_cert_hash: str | None
    # Only a cluster that was built on the user's CA has an ID.
    cluster_id: str | None
    # As PEM, also on a host that is in no cluster.
    ca_certificate: str | None
    # The digest of admin.conf, by which the controller knows whether its copy is current.
    kubeconfig_digest: str | None
    # The values of kubeadm's documents that cannot change, by dotted path.
    fixed: Json | None
    settings_revision: str | None
    serving: bool
    cni: str | None
    cni_file: str | None
    # These two are "" for none, and None where the cluster does not say.
    cluster_cni: str | None
    ingress_certificate: str | None
    containerd: str | None
    swap: list[str]
    resolves_only_on_loopback: bool
    # The program on each port. A UDP port is like 8472/udp.
    listeners: dict[str, str]
    source_ports: dict[str, str]
    cluster_no_proxy: list[str]


class NodeFacts(ReportedFacts, total=False):
    """The host's facts, with what the controller adds."""

    # The least and the most that the host's clock can be ahead of the controller's, in seconds.
    clock: list[float]
    # The peers that node_peers could not reach.
    unreachable: list[Json]
    # Whether a restore will clear the host, whose pods still hold their ports.
    was_member: bool


# By host.
Facts = Mapping[str, NodeFacts]
