"""What node_reading returns of a node that plain kubeadm has set up. It holds secrets."""

from __future__ import annotations

from typing import TypedDict

from ..base.values import Json
from ..control_plane.flags import Flags

# kubeadm notes the runtime of a node there, and its upgrade goes by that.
SOCKET_ANNOTATION = "kubeadm.alpha.kubernetes.io/cri-socket"
# The proxy variables of one place, by their names in lower case.
Variables = dict[str, str]


class Cluster(TypedDict):
    """What the API server knows."""

    # The ClusterConfiguration.
    configuration: Json
    # By name: the node's `version`, `runtime`, `socket`, `labels`, `taints` and internal `addresses`.
    nodes: dict[str, Json]
    webhook_urls: list[str]
    objects_with_password: list[str]


class Pod(TypedDict):
    """What a static pod has beside what kubeadm gives every one."""

    flags: Flags
    volumes: list[Json]
    envs: list[Json]


class ControlPlane(TypedDict):
    """One control plane, and the cluster's documents as its kubeadm sees them."""

    address: str
    # By the component's name.
    pods: dict[str, Pod]
    # The files that those flags name, as entries of control_plane_files.
    files: list[Json]
    # The servers that the API server calls because of a file, such as an issuer of tokens.
    called_urls: list[str]
    certificate_names: list[str]
    # By kind: what the cluster has stored, and what kubeadm makes of no settings.
    stored: dict[str, Json]
    defaults: dict[str, Json]
    # None where it is kubeadm's own.
    corefile: str | None


class Reading(TypedDict, total=False):
    """One host. Each part is missing where the host has none, or where it could not be read."""

    # Why the cluster cannot be adopted, what could not be read, and what no setting can stand for.
    refusals: list[str]
    failures: list[str]
    unmanaged: list[str]
    # The version of each program of Kubernetes, by a name for a message.
    versions: dict[str, str]
    # By place: the host's own in the order in which they count, and those of its static pods.
    proxies: dict[str, Variables]
    pod_proxies: dict[str, Variables]
    apt_proxy: Variables
    files_with_password: list[str]
    host_name: str
    # The address that kubeadm has given the kubelet, and that of the default route.
    node_ip: str | None
    default_address: str | None
    kubelet: Json
    # Whether the kubelet reads a folder of the user's in place of that with our fields.
    has_kubelet_folder: bool
    containerd_config: Json
    pause_image: str | None
    packages: list[str]
    cluster: Cluster
    control_plane: ControlPlane
