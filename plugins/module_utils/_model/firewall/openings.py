"""What a node's firewall must let through, whichever firewall it is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..._addons import registry
from ..base import addresses
from ..ports import ports

VRRP, IP_IN_IP = "112", "4"
KUBELET_PORT = 10250
_ETCD, _PROXY_HEALTH = "2379-2380", "10256"
_VRRP_GROUPS = {4: "224.0.0.18", 6: "ff02::12"}
_LINK_LOCAL = "fe80::/10"


@dataclass(frozen=True, order=True)
class Opening:
    """Traffic that the firewall must let through. An empty field stands for any."""

    family: int
    source: str = ""
    destination: str = ""
    protocol: str = ""
    ports: str = ""
    is_forwarded: bool = False

    def __str__(self) -> str:
        what = f"{self.ports}/{self.protocol}" if self.ports else self.protocol and f"protocol {self.protocol}"
        what = what or ("forwarding" if self.is_forwarded else "traffic")
        origin = f"from {self.source or f'any IPv{self.family} address'}"
        return f"{what} {origin} to {self.destination}" if self.destination else f"{what} {origin}"


@dataclass(frozen=True)
class Node:
    """What decides a node's openings."""

    node_networks: list[str]
    pod_cidr: str
    cni: str
    is_control_plane: bool = False
    floating_address: str | None = None
    public_ports: frozenset[int] = frozenset()
    node_ports: str = ports.DEFAULT_RANGE
    reserved_ports: frozenset[int] = frozenset()
    kubelet_port: int = KUBELET_PORT
    add_ons: Sequence[str] = ()
    # Further ports between the nodes, each as a protocol and a number.
    further_ports: Sequence[tuple[str, str]] = ()
    public_udp_ports: frozenset[int] = frozenset()
    ingress_address: str | None = None


def needed(node: Node) -> list[Opening]:
    """All openings of a node.

    Traffic from the pods of other nodes needs none of its own, as it arrives under their node's address. A host with a
    route to the Service network still reaches Services, as kube-proxy rewrites those packets like a node port's.
    """
    found = []
    for family, pods in addresses.by_family(node.pod_cidr).items():
        found += [Opening(family, protocol=protocol, ports=span) for protocol, span in _public(node)]
        # Pods reach their own node unmasqueraded: its kubelet, and whatever Service is on the host's network.
        found.append(Opening(family, source=pods))
        found.append(Opening(family, source=pods, is_forwarded=True))
        # Published ports need no opening here, as each firewall forwards what a node has rewritten to a pod's address.
        sources = [network for network in node.node_networks if addresses.family(network) == family]
        if family == 6:  # neighbour discovery between the pods of one bridge; no router passes these addresses on
            sources.append(_LINK_LOCAL)
        found += [Opening(family, source, pods, is_forwarded=True) for source in sources]
    for network in node.node_networks:
        family = addresses.family(network)
        found += [Opening(family, network, protocol=protocol, ports=span) for protocol, span in _private(node)]
    for address in filter(None, (node.floating_address if node.is_control_plane else None, node.ingress_address)):
        family = addresses.family(address)
        own = [network for network in node.node_networks if addresses.family(network) == family]
        found += [Opening(family, each, _VRRP_GROUPS[family], VRRP) for each in (own if family == 4 else [_LINK_LOCAL])]
    return sorted(set(found))


def _public(node: Node) -> Iterator[tuple[str, str]]:
    """The protocols and ports that are open to everybody."""
    own = {*node.public_ports, *([addresses.API_PORT] if node.is_control_plane else [])}
    yield from (("tcp", str(port)) for port in own)
    yield from (("udp", str(port)) for port in node.public_udp_ports)
    for span in filter(None, ports.text(_node_ports(node)).split(",")):
        yield from (("tcp", span), ("udp", span))


def _private(node: Node) -> Iterator[tuple[str, str]]:
    """The protocols and ports that are open only to the nodes' networks."""
    yield from (("tcp", str(node.kubelet_port)), ("tcp", _PROXY_HEALTH))
    # A network that the user brings gets the tunnels of all that we know.
    networks = [node.cni] if node.cni in registry.POD_NETWORKS else registry.POD_NETWORKS
    for name in (*networks, *node.add_ons):
        yield from registry.ADD_ONS[name].ports_between_nodes
    yield from node.further_ports
    if node.is_control_plane:
        yield "tcp", _ETCD


def _node_ports(node: Node) -> set[int]:
    """The node ports to open. Of a range with the cluster's own ports in it, only 30000-32767 opens.

    All of 80-32767 would expose etcd and every program on the host. The rest works all the same, as kube-proxy rewrites
    those packets to a pod's address before the firewall sees them.
    """
    private = {*ports.CLUSTER_PORTS, node.kubelet_port}
    found: set[int] = set()
    for span in map(ports.port_set, node.node_ports.split(",")):
        found |= span & ports.port_set(ports.DEFAULT_RANGE) if span & private else span
    return found - private - node.reserved_ports
