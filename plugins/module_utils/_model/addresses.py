"""Host names, addresses, networks and endpoints."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from . import values
from .errors import PortsideError

API_PORT = 6443
_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"


def as_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None


def within(address: str, networks: Iterable[str]) -> bool:
    parsed = as_address(address)
    return parsed is not None and any(parsed in ipaddress.ip_network(network) for network in networks)


def dns_name(value: object) -> str:
    name = values.text(value).lower().removesuffix(".")
    if len(name) > 253 or not re.fullmatch(rf"{_LABEL}(\.{_LABEL})*", name):
        raise PortsideError(f'"{name}" is not a name that Kubernetes accepts. Use letters, digits, "-" and ".".')
    return name


def network(value: object) -> str:
    written = values.text(value)
    try:
        return str(ipaddress.ip_network(written, strict=False))
    except ValueError:
        raise PortsideError(f'"{written}" is not a CIDR. Write it like 192.0.2.0/24.') from None


def family(address_or_cidr: str) -> int:
    return 6 if ":" in address_or_cidr else 4


def by_family(joined: str | None) -> dict[int, str]:
    """Of one address or CIDR, or of two with a comma between them. The first is the primary one."""
    return {family(each): each for each in (joined or "").split(",") if each}


def cluster_cidr(value: object) -> str:
    def one(written: str) -> str:
        if "/" not in written:
            raise PortsideError(f'"{written}" has no prefix length. Write it like 10.244.0.0/16.')
        cidr = network(written)
        if as_address(written.partition("/")[0]) != as_address(cidr.partition("/")[0]):
            raise PortsideError(f'"{written}" does not start at its network\'s first address. Write {cidr}.')
        return cidr

    return _one_of_each_family([one(word) for word in values.words(value)], "CIDR")


def clashes(pod_cidr: str, service_cidr: str, node_addresses: list[str], prefix: str = "") -> list[str]:
    problems = []
    pods, services = by_family(pod_cidr), by_family(service_cidr)
    if set(pods) != set(services):
        problems.append(
            f"{prefix}pod_cidr {pod_cidr} and {prefix}service_cidr {service_cidr} have different address families. "
            "Give both an IPv4 CIDR, an IPv6 one, or one of each."
        )
    for own, other in ((pods[each], services[each]) for each in pods if each in services):
        if ipaddress.ip_network(own).overlaps(ipaddress.ip_network(other)):
            problems.append(f"{prefix}pod_cidr {own} overlaps {prefix}service_cidr {other}. Move one of them.")
    for name, cidrs in (("pod_cidr", pods), ("service_cidr", services)):
        for cidr in cidrs.values():
            if taken := [address for address in node_addresses if within(address, [cidr])]:
                problems.append(
                    f"{prefix}{name} {cidr} contains the node address {taken[0]}. Choose an unused network."
                )
    return problems


def node_address(value: object) -> str:
    """An address, or a CIDR to choose one from; with dual stack, one of each family."""

    def one(written: str) -> str:
        address = as_address(written.partition("/")[0].strip("[]"))
        if address is None or "%" in written:
            raise PortsideError(f'"{written}" is neither an address nor a CIDR to choose one from.')
        return network(written) if "/" in written else str(address)

    return _one_of_each_family([one(word) for word in values.words(value)], "address")


def _one_of_each_family(found: list[str], kind: str) -> str:
    joined = ",".join(found)
    if not found or len(by_family(joined)) != len(found):
        raise PortsideError(f'"{joined}" is neither one {kind}, nor an IPv4 and an IPv6 one.')
    return joined


def certificate_names(value: object) -> list[str]:
    def one(name: str) -> str:
        if as_address(name):
            return name
        return f"*.{dns_name(name[2:])}" if name.startswith("*.") else dns_name(name)

    return sorted({one(name) for name in values.words(value)})


def endpoint(value: object) -> str:
    written = values.text(value)
    try:
        parts = urlsplit(written if "://" in written else f"https://{written}")
        port = API_PORT if parts.port is None else parts.port
        if parts.scheme != "https" or not parts.hostname or parts.path.strip("/") or parts.username or not port:
            raise ValueError
    except ValueError:
        raise PortsideError(f'"{written}" is not of the form HOST or HOST:PORT.') from None
    return join_host_port(parts.hostname if as_address(parts.hostname) else dns_name(parts.hostname), port)


def join_host_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def split_host_port(host_port: str) -> tuple[str, int]:
    host, _, port = host_port.rpartition(":")
    return host.strip("[]"), int(port)
