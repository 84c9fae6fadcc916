"""Whether the networks of pods, Services and nodes fit together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from ipaddress import ip_network

from ..base.addresses import by_family, within
from ..base.errors import setting
from ..control_plane.flags import Flags

_NODE_PREFIX_LENGTHS = {4: 24, 6: 64}
# The controller manager refuses a network with more subnets than two to this power.
_MOST_SUBNET_BITS = 16
# CoreDNS gets the tenth address, and kubeadm takes no more than 2**20.
_SERVICE_BITS = range(4, 21)


def overlaps(one: str, other: str) -> bool:
    """Whether two CIDRs share an address."""
    return ip_network(one).overlaps(ip_network(other))


def named(pod_cidr: str, service_cidr: str) -> dict[str, str]:
    """Each of the cluster's own networks, by the words that name it in a message."""
    given = {"pod_cidr": pod_cidr, "service_cidr": service_cidr}
    return {f"{setting(name)} {cidr}": cidr for name, both in given.items() for cidr in by_family(both).values()}


def problems(pod_cidr: str, service_cidr: str, manager_flags: Flags, nodes: int) -> Iterator[str]:
    """A sentence for each way in which the CIDRs do not fit each other, kubeadm or that many nodes."""
    pods, services = by_family(pod_cidr), by_family(service_cidr)
    if set(pods) != set(services):
        yield (
            f"{setting('pod_cidr')} {pod_cidr} and {setting('service_cidr')} {service_cidr} have different "
            "address families. Give both an IPv4 CIDR, an IPv6 one, or one of each."
        )
    for family, cidr in services.items():
        block = ip_network(cidr)
        if family in pods and overlaps(pods[family], cidr):
            yield f"{setting('pod_cidr')} {pods[family]} overlaps {setting('service_cidr')} {cidr}. Move one of them."
        if block.max_prefixlen - block.prefixlen not in _SERVICE_BITS:
            widest, narrowest = (block.max_prefixlen - _SERVICE_BITS[end] for end in (-1, 0))
            size = "large" if block.prefixlen < widest else "small"
            yield f"{setting('service_cidr')} {cidr} is too {size} for kubeadm. Use a /{widest} to a /{narrowest}."
    for family, cidr in pods.items():
        if (length := node_prefix_length(family, manager_flags)) is None:
            continue
        bits = length - ip_network(cidr).prefixlen
        if bits < 0 or 2**bits < nodes:
            needed = length - (nodes - 1).bit_length()
            yield (
                f"{setting('pod_cidr')} {cidr} has no /{length} for each of {nodes} nodes. Widen it to a /{needed}, "
                "or give the controller manager a longer node-cidr-mask-size."
            )
        elif bits > _MOST_SUBNET_BITS:
            widest = length - _MOST_SUBNET_BITS
            yield f"{setting('pod_cidr')} {cidr} is wider than Kubernetes takes. Use at most a /{widest}."


def node_prefix_length(family: int, manager_flags: Flags) -> int | None:
    """The prefix length of a node's pod subnet.

    None where the controller manager assigns no subnets, or will refuse its flag.
    """
    if manager_flags.get("allocate-node-cidrs", [""])[-1] == "false":
        return None
    given = manager_flags.get(f"node-cidr-mask-size-ipv{family}") or manager_flags.get("node-cidr-mask-size")
    written = given[-1] if given else str(_NODE_PREFIX_LENGTHS[family])
    return int(written) if written.isascii() and written.isdigit() and len(written) < 4 else None


def node_address_problems(pod_cidr: str, service_cidr: str, node_addresses: Iterable[str]) -> Iterator[str]:
    """A sentence for each of the cluster's networks that contains a node's address."""
    listed = list(node_addresses)
    for name, cidr in named(pod_cidr, service_cidr).items():
        if taken := next((address for address in listed if within(address, [cidr])), None):
            yield f"{name} contains the node address {taken}. Choose an unused network."
