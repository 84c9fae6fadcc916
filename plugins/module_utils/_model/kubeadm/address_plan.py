"""Whether the networks of pods, Services and nodes fit together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from ipaddress import ip_network

from ..base.addresses import by_family, within
from ..base.errors import setting
from ..control_plane.flags import Flags

_MASK = "node-cidr-mask-size"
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
    yield from _mask_problems(pods, manager_flags)
    for family, cidr in pods.items():
        if (length := node_prefix_length(family, manager_flags)) is None or (_MASK in manager_flags and len(pods) > 1):
            continue
        bits = length - ip_network(cidr).prefixlen
        if bits < 0 or 2**bits < nodes:
            advice = _more_room(cidr, length, nodes, manager_flags)
            yield f"{setting('pod_cidr')} {cidr} has no /{length} for each of {nodes} nodes. {advice}"
        elif bits > _MOST_SUBNET_BITS:
            widest = length - _MOST_SUBNET_BITS
            yield f"{setting('pod_cidr')} {cidr} is wider than Kubernetes takes. Use at most a /{widest}."


def _mask_problems(pods: dict[int, str], manager_flags: Flags) -> Iterator[str]:
    """A sentence for each flag for the size of a node's subnet that does not fit the pods' address families."""
    subject, cidrs = setting("controller_manager_args"), f"{setting('pod_cidr')} {','.join(pods.values())}"
    if _MASK in manager_flags and len(pods) > 1:
        yield f"{subject}: Kubernetes refuses {_MASK} beside {cidrs}. Write {_MASK}-ipv4 or {_MASK}-ipv6."
    for family in {4, 6} - set(pods):
        if f"{_MASK}-ipv{family}" in manager_flags:
            yield f"{subject}: Kubernetes refuses {_MASK}-ipv{family} beside {cidrs}. Remove that flag."


def _more_room(cidr: str, length: int, nodes: int, manager_flags: Flags) -> str:
    """The advice for a network that lacks a subnet of that length for each node."""
    block, bits = ip_network(cidr), (nodes - 1).bit_length()
    needed = max(length - bits, 0)
    advice = f"Widen it to a /{needed}, like {block.supernet(new_prefix=needed)}"
    # A subnet keeps room for about as many pods as a kubelet takes, where that leaves room for more nodes.
    longer = max(block.prefixlen + bits, min(block.prefixlen + 8, block.max_prefixlen - 8))
    flag = _MASK if _MASK in manager_flags else f"{_MASK}-ipv{block.version}"
    if longer <= block.max_prefixlen - 4:
        advice += f", or set {flag}: {longer} in {setting('controller_manager_args')}"
    return f"{advice}."


def node_prefix_length(family: int, manager_flags: Flags) -> int | None:
    """The prefix length of a node's pod subnet.

    None where the controller manager assigns no subnets, or will refuse its flag.
    """
    if manager_flags.get("allocate-node-cidrs", [""])[-1] == "false":
        return None
    given = manager_flags.get(f"{_MASK}-ipv{family}") or manager_flags.get(_MASK)
    written = given[-1] if given else str(_NODE_PREFIX_LENGTHS[family])
    return int(written) if written.isascii() and written.isdigit() and len(written) < 4 else None


def node_address_problems(pod_cidr: str, service_cidr: str, node_addresses: Iterable[str]) -> Iterator[str]:
    """A sentence for each of the cluster's networks that contains a node's address."""
    listed = list(node_addresses)
    for name, cidr in named(pod_cidr, service_cidr).items():
        if taken := next((address for address in listed if within(address, [cidr])), None):
            yield f"{name} contains the node address {taken}. Choose an unused network."
