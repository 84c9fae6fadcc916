"""Host names, addresses, networks and endpoints."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable

from . import urls, values
from .errors import PortsideError, each, setting

API_PORT = 6443
# After the last colon of an IPv6 address, these are more likely a port.
_USUAL_PORTS = ("443", "6443", "8443")
_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"


def as_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """The IP address, or None if the text is not one."""
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None


def within(address: str, networks: Iterable[str]) -> bool:
    """Whether the text is an IP address in one of these networks."""
    parsed = as_address(address)
    return parsed is not None and any(parsed in ipaddress.ip_network(network) for network in networks)


def dns_name(value: object) -> str:
    """Parse a name that Kubernetes accepts, into lower case."""
    name = values.word(value).lower().removesuffix(".")
    if len(name) > 253 or not re.fullmatch(rf"{_LABEL}(\.{_LABEL})*", name):
        near = re.sub(r"[_ ]", "-", name).strip("-.")
        fix = f"Write {near}." if near != name and re.fullmatch(rf"{_LABEL}(\.{_LABEL})*", near[:254]) else ""
        if "$" in name:
            fix = "Nothing fills in a shell's variable here: write one of Ansible's, in {{ }}."
        raise PortsideError(
            f'"{values.text(value)}" is not a name that Kubernetes accepts. Use letters, digits, "-" and ".", '
            f"with at most 63 characters between dots. {fix}".rstrip()
        )
    return name


def node_name(value: object) -> str:
    name = dns_name(value)
    if len(name) > 63:
        raise PortsideError(
            f'"{values.text(value)}" is longer than the 63 characters that a node\'s hostname label holds. Shorten it.'
        )
    return name


def namespace(value: object) -> str:
    name = values.word(value)
    if not re.fullmatch(_LABEL, name):
        raise PortsideError(f'"{name}" cannot name a namespace. Give up to 63 lower-case letters, digits and hyphens.')
    return name


def namespaces(value: object) -> list[str]:
    return sorted(set(each(namespace, values.words(value))))


def cluster_domain(value: object) -> str:
    return dns_name(values.word(value).removeprefix("."))


def check_not_mistyped(name: str) -> None:
    """Refuse a mistyped address such as 192.0.2.300, which a resolver would look up until it times out."""
    if not as_address(name) and (re.fullmatch(r"[0-9.]+", name) or re.search(r"\.[0-9]{4,5}$", name)):
        raise PortsideError(
            f'"{name}" is neither a name nor an address. An address has four numbers up to 255 with no leading zero, '
            "and a port follows a colon."
        )


def host(value: object) -> str:
    """Parse a host name or an IP address."""
    written = values.word(value)
    if (address := as_address(written.strip("[]"))) and "%" not in written:
        return str(address)
    check_not_mistyped(written)
    return dns_name(written)


def network(value: object) -> str:
    """Parse a CIDR. Host bits are dropped."""
    written = values.text(value)
    try:
        if "%" not in written:
            return str(ipaddress.ip_network(written.replace("]/", "/").removeprefix("["), strict=False))
    except ValueError:
        pass
    raise PortsideError(f'"{written}" is not a CIDR. Write it like 192.0.2.0/24 or 2001:db8::/64.')


def networks(value: object) -> list[str]:
    """Parse a list of CIDRs."""
    return sorted(set(each(network, _cidr_words(value))))


def _cidr_words(value: object) -> list[str]:
    return " ".join(values.words(value)).replace(" /", "/").replace("/ ", "/").split()


def check_usable(written: str) -> None:
    """Refuse an address or a CIDR that is loopback, multicast or unspecified."""
    block = ipaddress.ip_network(written)
    kinds = {"loopback": block.is_loopback, "multicast": block.is_multicast, "unspecified": block.is_unspecified}
    for kind in (kind for kind, holds in kinds.items() if holds):
        raise PortsideError(f'"{written}" is {kind}, which other nodes cannot reach. Choose a private network.')


def family(address_or_cidr: str) -> int:
    """4 or 6."""
    return 6 if ":" in address_or_cidr else 4


def by_family(joined: str | None) -> dict[int, str]:
    """Split "IPV4,IPV6" into a mapping from 4 and 6. The primary one stays first, and either may be missing."""
    return {family(part): part for part in (joined or "").split(",") if part}


def cluster_cidr(value: object) -> str:
    """Parse pod_cidr or service_cidr: one CIDR, or one of each family, joined by a comma."""

    def one(written: str) -> str:
        if "/" not in written:
            raise PortsideError(f'"{written}" has no prefix length. Write it like 10.244.0.0/16.')
        cidr = network(written)
        if as_address(written.partition("/")[0].strip("[]")) != as_address(cidr.partition("/")[0]):
            raise PortsideError(f'"{written}" does not start at its network\'s first address. Write {cidr}.')
        check_usable(cidr)
        return cidr

    return _one_of_each_family(each(one, _cidr_words(value)), "CIDR")


def without_host_bits(cidrs: str) -> str:
    """The networks as kubeadm may have stored them, in the form of `cluster_cidr`."""
    return ",".join(map(network, _cidr_words(cidrs)))


def node_address(value: object) -> str:
    """Parse an address, or a CIDR to choose one from. With dual stack, there is one of each family."""

    def one(written: str) -> str:
        address = as_address(written.partition("/")[0].strip("[]"))
        if address is None or "%" in written:
            raise PortsideError(
                f'"{written}" is neither an address nor a CIDR to choose one from. '
                "Write it like 192.0.2.11 or 192.0.2.0/24, not as the name of a host or an interface."
            )
        found = network(written) if "/" in written else str(address)
        check_usable(found)
        return found

    return _one_of_each_family(each(one, _cidr_words(value)), "address")


def floating_address(value: object, place_of_name: str = "") -> str:
    """Parse a floating address. A prefix length, as in keepalived's files, is dropped."""
    written = values.word(value)
    address = as_address(written.partition("/")[0].strip("[]"))
    if address is None or "%" in written:
        raise PortsideError(
            f'"{urls.public(written)}" is not an address. Write it like 192.0.2.100, with no port; '
            f"a name for it belongs in {place_of_name or setting('control_plane_endpoint')}."
        )
    if "/" in written and is_edge(str(address), network(written)):
        raise PortsideError(f'"{written}" is a network\'s first or last address. Choose a free one between them.')
    check_usable(str(address))
    return str(address)


def is_edge(address: str, cidr: str) -> bool:
    """Whether it is the network's first or last address, which no host can have."""
    block = ipaddress.ip_network(cidr)
    return block.num_addresses > 2 and as_address(address) in (block[0], block[-1])


def _one_of_each_family(found: list[str], kind: str) -> str:
    found = list(dict.fromkeys(found))
    joined = ",".join(found)
    if not found or len(by_family(joined)) != len(found):
        raise PortsideError(f'"{joined}" is neither one {kind}, nor an IPv4 and an IPv6 one. Give one of each family.')
    return joined


def certificate_names(value: object) -> list[str]:
    """Parse the names and addresses for a certificate. A port or a scheme is dropped."""

    def one(written: str) -> str:
        name = re.sub(r"(?i)^(DNS|IP):(?![0-9]+$)", "", written)  # as OpenSSL writes them
        if name.startswith("*."):
            return f"*.{dns_name(name[2:])}"
        is_endpoint = ":" in name and not as_address(name.strip("[]"))
        return split_host_port(endpoint(name))[0] if is_endpoint else host(name)

    return sorted(set(each(one, values.words(value))))


def endpoint(value: object) -> str:
    """Parse the API's endpoint into HOST:PORT. The port defaults to 6443."""
    written = values.word(value)
    if ":" in written and as_address(written):
        start, _, end = written.rpartition(":")
        if end in _USUAL_PORTS and as_address(start):
            fix = f"Write [{start}]:{end} or [{written}], in quotes."
            raise PortsideError(f'"{written}" may or may not end in a port. {fix}')
        written = f"[{written}]"
    scheme, credentials, location = urls.split_typed(written)
    match = re.fullmatch(r"(\[[0-9A-Fa-f.]*:[^]]*\]|[^][:/?#\s]+)(?::([0-9]{1,5}))?/*", location)
    port = int(match[2] or API_PORT) if match else 0
    if scheme not in ("", "https") or credentials or not match or not 0 < port < 2**16:
        raise PortsideError(
            f'"{urls.public(written)}" is not of the form HOST or HOST:PORT. '
            'Write it like api.example.com:6443 or "[2001:db8::1]:6443".'
        )
    name = host(match[1])
    if name in ("0.0.0.0", "::"):
        raise PortsideError(f'"{written}" is where a server listens, not where it is reached. Give its address.')
    return join_host_port(name, port)


def join_host_port(name: str, port: int) -> str:
    return f"[{name}]:{port}" if ":" in name else f"{name}:{port}"


def split_host_port(host_port: str) -> tuple[str, int]:
    name, _, port = host_port.rpartition(":")
    return name.strip("[]"), int(port)


def mtu(value: object) -> int:
    """Parse the largest size of a packet."""
    written = values.word(value)
    if not re.fullmatch(r"[0-9]{3,5}", written) or not 576 <= int(written) <= 65535:
        raise PortsideError(f'"{written}" is not an MTU. Write a number of bytes from 576 to 65535, or leave it out.')
    return int(written)
