"""What the rest of the collection knows of an add-on. docs/architecture.md shows how to add one."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._model.base.errors import command
from .._model.base.values import Json

CNI, INGRESS = "cni", "ingress"
# For a module that installs charts: the setting for each option.
HELM_SETTINGS = {
    "helm_version": "versions.helm",
    "helm_checksum": "checksums.helm",
    **{name: name for name in ("registry_mirrors", "allow_irreversible")},
}
OLD_MTU = f"Running pods keep their old MTU until they are made again. {command('reboot')} does that for all."


@dataclass(frozen=True)
class PodNetwork:
    """What an add-on for portside_cni has beyond the others."""

    # Its file in /etc/cni/net.d, and the network's name in that file.
    configuration_file: str
    name: str
    # What to check when pods do not reach each other.
    advice: str
    # Whether a pod's address comes from its Node's podCIDR.
    uses_node_subnets: bool = True
    # The bytes that its tunnel takes of each packet, and whether all nodes must be in one subnet.
    overhead: int = 0
    needs_one_subnet: bool = False
    # The interfaces that NetworkManager must leave alone, as patterns.
    unmanaged: Sequence[str] = ()
    # Sets the pod CIDR and the tolerations in a copy of its manifest. Returns None for any other manifest.
    adapt_copy: Callable[[list[Json], str, Sequence[Json]], list[Json] | None] = lambda *_: None


@dataclass(frozen=True)
class AddOn:
    """The description of one add-on, from which its setting, step, ports, logs and reset follow."""

    name: str
    title: str
    # The role that has its task file, NAME.yml. That is also its tag.
    role: str
    # The module that installs it, and the setting for each option. "versions.x" is one entry of a setting.
    module: str
    options: Mapping[str, str] = field(default_factory=dict)
    # The boolean setting that turns it on, which this declares. Without one, portside_ROLE: NAME chooses it.
    switch: str | None = None
    # What holds while the switch is unset, if that is not false. The plan then decides, and nothing removes it.
    when_unset: str = ""
    requires: AddOn | None = None
    # Whether it goes ahead of the pod network and the user's manifests, which may need it.
    is_early: bool = False
    # Whether its module runs on every node, and not once for the cluster.
    is_per_node: bool = False

    # What it downloads and pulls. {version} stands for its entry of portside_versions.
    version: str = ""
    manifest_url: str = ""
    images: Mapping[str, str] = field(default_factory=dict)

    # What it needs. Each port between the nodes is a protocol and a number; the firewall opens those.
    ports_between_nodes: Sequence[tuple[str, str]] = ()
    health_ports: Sequence[int] = ()
    kernel_modules: Sequence[str] = ()
    packages: Sequence[str] = ()

    # The names of its containers that enforce NetworkPolicies.
    policy_containers: Sequence[str] = ()

    # What the support bundle collects: its units' journals, and the logs of pods whose NAMESPACE_NAME starts so.
    # Its health is that of the objects that its module has applied.
    units: Sequence[str] = ()
    pod_prefixes: Sequence[str] = ()

    # What it leaves on a node, and a reset removes.
    paths: Sequence[str] = ()
    cni_plugins: Sequence[str] = ()
    interfaces: Sequence[str] = ()
    chain_prefixes: Sequence[str] = ()
    table_prefixes: Sequence[str] = ()
    # The kernel's own interfaces that it gives an address, and the protocols of its routes, each with the daemon that
    # makes them. These count only on a node that has one of its `paths`.
    addressed_interfaces: Sequence[str] = ()
    route_protocols: Mapping[str, str] = field(default_factory=dict)
    # Where its routes have no protocol of their own: a file that names the networks they lead to, as X_NETWORK=CIDR.
    networks_file: str = ""

    network: PodNetwork | None = None

    # This description as these settings change it, as by another version. `registry.chosen` applies it.
    for_settings: Callable[[AddOn, Mapping[str, Any]], AddOn] = lambda described, settings: described
    # Why the hosts of a running cluster rule out these settings, given the names of one node's interfaces.
    refuses_change: Callable[[Mapping[str, Any], Collection[str]], str | None] = lambda settings, interfaces: None

    @property
    def setting(self) -> str:
        """The setting that chooses it, which is also its key in the cluster's record of add-ons."""
        return self.switch or self.role

    def is_chosen(self, settings: Mapping[str, Any]) -> bool:
        """Whether the settings ask for it, and for the add-on that it requires."""
        is_named = settings[self.switch] if self.switch else settings[self.role] == self.name
        return bool(is_named) and (self.requires is None or self.requires.is_chosen(settings))

    def manifest_for(self, settings: Mapping[str, Any]) -> str:
        """The URL of its manifest at the version that the settings ask for. Empty if it has none."""
        return self.manifest_url and self.manifest_url.format(version=settings["versions"][self.name])
