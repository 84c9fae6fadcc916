"""What this host is in its cluster: its role, its name and address, and the values that cannot change."""

from __future__ import annotations

from ..._model.base import addresses
from ..._model.base.errors import BACKUP, RESTORE, SITE, PortsideError, about, remove_node_command, setting
from ..._model.base.values import Json
from ..._model.health.facts import Role
from ..kubeadm import kubeadm
from ..system import network, state


def role() -> Role | None:
    """What the node is in its cluster."""
    record = state.load(state.INIT)
    if record and not record["finished"]:
        return "initialising"
    if not kubeadm.is_member() or is_joining_control_planes():
        return None
    return "control_plane" if record or kubeadm.has_apiserver() else "worker"


def is_joining_control_planes() -> bool:
    return bool((state.load(state.JOIN) or {}).get("control_plane"))


def identity(name: str | None, address: str | None, service_cidr: str | None = None) -> tuple[str, network.Interface]:
    """The node's name and interface, for the families of the Services. A member keeps those that it registered with."""
    return checked_name(name), interface(address, service_cidr)


def checked_name(name: str | None) -> str:
    """The node's name. Fails if a member is asked to change it."""
    own = kubeadm.node_name()
    if kubeadm.is_member() and name and name != own:
        raise PortsideError(
            f"{setting('node_name')} cannot change from {own} to {name} in a running cluster. "
            f"Set it back. {_how_to_change()}"
        )
    with about(f"this host's name cannot serve as {setting('node_name')}"):
        return name or addresses.node_name(own)


def interface(address: str | None, service_cidr: str | None) -> network.Interface:
    """The node's interface. Fails if a member's address has changed, or is asked to."""
    own_address = kubeadm.kubelet_flag("node-ip")
    own = addresses.by_family(own_address)
    if lost := lost_addresses():
        has = ", ".join(each.address for family in own for each in network.interfaces(family)) or "none"
        raise PortsideError(
            f"its address has changed: it joined with {', '.join(lost)}, and now has {has}. "
            f"Give it the old address again. {_how_to_change()}"
        )
    if own and not all(
        addresses.within(own.get(key, ""), [each]) for key, each in addresses.by_family(address).items()
    ):
        raise PortsideError(
            f"{setting('node_address')} cannot change from {own_address} to {address} in a running cluster. "
            f"Set it back. {_how_to_change()}"
        )
    families = () if kubeadm.is_member() else [*addresses.by_family(service_cidr)]
    return network.node_interface(own_address or address, families)


def lost_addresses() -> list[str]:
    """The addresses that this member joined with, and that the host no longer has."""
    joined = addresses.by_family(kubeadm.kubelet_flag("node-ip"))
    return [
        address
        for family, address in joined.items()
        if not any(addresses.within(each.address, [address]) for each in network.interfaces(family))
    ]


def _how_to_change() -> str:
    if kubeadm.has_apiserver():
        return (
            f"To keep the new one and the cluster's data, run {BACKUP}, and then {RESTORE}. "
            "Where other control planes run, portside.k8s.remove_node and then portside.k8s.site do it too."
        )
    return f"To keep the new one, run {remove_node_command(kubeadm.node_name())}, and then {SITE}."


def fixed() -> Json | None:
    """The cluster's values that cannot change, by dotted path. None unless we have built this control plane."""
    record = state.load(state.INIT)
    if not record or not record["finished"]:
        return None
    # Somebody may have upgraded by hand.
    version = kubeadm.manifest_value("kube-apiserver", r"image: \S+:(v[0-9][^@\s]*)")
    return {**record["fixed"], **({"ClusterConfiguration.kubernetesVersion": version} if version else {})}
