"""The state that a play is to bring the cluster to. The roles have it as k8s_plan, in one shape for every purpose."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import TypedDict

from ...module_utils._model.base.errors import PortsideError
from ...module_utils._model.base.values import Json


class Survey(TypedDict):
    """What the survey needs to know of a cluster to which no node is added."""

    # The hosts that are known to have work in the control_plane role.
    outdated: list[str]
    # What the tasks will give the modules if nothing changes.
    kubelet_patch: Json | None
    nodes: list[Json]
    traffic: Json | None
    kubeconfig_digest: str | None


class Encryption(TypedDict):
    """The stages that turn the encryption of Secrets on or off."""

    # The control plane that has the key, or makes it if it `is_new`.
    source: str
    is_new: bool
    # Each stage that is left, with the hosts that have yet to go through it.
    stages: dict[str, list[str]]


class Rotation(TypedDict):
    """The new key of Secrets."""

    name: str
    # The control plane that has it, or makes it.
    source: str


class Upgrade(TypedDict):
    """The order of an upgrade."""

    # The hosts in their order. Each control plane is a batch of its own.
    control_planes: list[str]
    workers: list[str]
    needs_backup: bool
    # The modules of the add-ons that consist of objects. They are tried before any node is upgraded.
    add_on_modules: list[str]


class Offline(TypedDict):
    """The offline bundle, which has been checked, and the images that each kind of node gets from it."""

    path: str
    control_plane_images: list[str]
    worker_images: list[str]


@dataclass(frozen=True)
class DesiredState:
    """The plan of one play.

    Secrets are masked throughout. A list of hosts has only hosts of the play, unless its comment says otherwise.
    """

    # The cluster-wide settings, and each host's with its node name and address filled in.
    cluster: Json
    hosts: dict[str, Json] = field(default_factory=dict)
    inventory_hosts: Sequence[str] = ()
    warnings: Sequence[str] = ()
    # The play that this is for, the parts that its tags select, and the task files of their steps, as ROLE/NAME.
    play: str = ""
    parts: Sequence[str] = ()
    steps: Sequence[str] = ()
    # Whether the other nodes are prepared during kubeadm init.
    overlaps: bool = False
    # Whether the control_plane role is sure to run, and so to change the workers' kubelets.
    changes_kubelets: bool = False

    is_built: bool = False
    # The control plane that acts for the cluster. It may be outside the play.
    control_plane: str = ""
    # In the order in which they are changed. Before the first build, the one that will run kubeadm init.
    control_planes: Sequence[str] = ()
    members: Sequence[str] = ()
    workers: Sequence[str] = ()
    # How many of them take a change or an upgrade at once, after the first.
    workers_at_once: int = 1
    new_hosts: Sequence[str] = ()
    joining_control_planes: Sequence[str] = ()
    joining_workers: Sequence[str] = ()
    # The control planes that share the floating address, or have to give it up.
    floating: Sequence[str] = ()
    # The same for the ingress's, each in a list of its own.
    ingress_floating: Sequence[str] = ()
    ingress_not_floating: Sequence[str] = ()
    # The hosts that move to the stable endpoint.
    moving: Sequence[str] = ()
    # The hosts outside --limit that need a route to a new node.
    also_route: Sequence[str] = ()
    # For each host that tries the new settings first, the control plane on which it does.
    rehearsals: dict[str, str] = field(default_factory=dict)

    node_names: Sequence[str] = ()
    # The Nodes and etcd members of machines that new hosts replace, and dead members that would stop a join.
    stale_nodes: Sequence[str] = ()
    dead_members: Sequence[str] = ()
    # By node name: the addresses of each kubelet that the cluster signs for, and the labels and taints to set.
    signed_kubelets: dict[str, list[str]] = field(default_factory=dict)
    labels_and_taints: dict[str, Json] = field(default_factory=dict)

    node_networks: Sequence[str] = ()
    reserved_ports: str = ""
    tolerations: Sequence[Json] = ()
    # Whether the manifests have something of the user's that enforces NetworkPolicies.
    lists_enforcer: bool = False
    kubelet_config: Json = field(default_factory=dict)
    # Whether the key of Secrets comes in stages of its own, and not with the API server's other settings.
    encrypts_in_stages: bool = False
    encryption: Encryption | None = None
    # Whether Secrets stay encrypted once the hardening profile is off. None if no control plane has or needs a record.
    keeps_encryption: bool | None = None
    # The quota that a full etcd gets first: "" for the default, None if it is not full.
    etcd_quota: str | None = None
    survey: Survey | None = None

    offline: Offline | None = None

    upgrade: Upgrade | None = None

    rotation: Rotation | None = None

    # For a reboot: how many workers go at once.
    rebooted_at_once: int = 1

    # For a restore: the hosts to clear, and the Nodes that stay.
    cleared: Sequence[str] = ()
    kept_nodes: Sequence[str] = ()
    # Why hosts could not enforce NetworkPolicies. Only the unpacked backup shows whether they must.
    policy_problems: Sequence[str] = ()

    # For a removal: the Nodes, those of them that a host has confirmed, and their hosts.
    removed_nodes: Sequence[str] = ()
    confirmed_nodes: Sequence[str] = ()
    leaving: Sequence[str] = ()

    # For a reset.
    has_other_control_planes: bool = False

    # For portside.k8s.verify: the pods to try, who reads the cluster on which control plane, and what is known already.
    traffic: Json | None = None
    readers: dict[str, str] = field(default_factory=dict)
    findings: Json = field(default_factory=dict)

    @classmethod
    def of(cls, variables: Json) -> DesiredState:
        """The plan that the role `plan` has registered as k8s_plan."""
        if "cluster" not in (registered := variables.get("k8s_plan", {})):
            raise PortsideError("there is no plan. Run the role portside.k8s.plan first.")
        return cls(**{each.name: registered[each.name] for each in fields(cls) if each.name in registered})
