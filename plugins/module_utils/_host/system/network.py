"""The host's names, addresses, routes and packet rules."""

from __future__ import annotations

import ipaddress
import json
import re
import secrets
import socket
import struct
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..._addons import registry
from ..._model.base import addresses
from ..._model.base.errors import PortsideError, setting
from ..._model.base.values import Json
from ..._model.firewall import packet_rules
from . import commands, timeouts

_A, _AAAA, _INTERNET, _RECURSIVE = 1, 28, 1, 0x0100
_DNS_ERRORS = {2: "SERVFAIL", 3: "NXDOMAIN", 5: "REFUSED"}
ANSWERS = "it answers"
_DNS_SECONDS, _DNS_TRIES = 1, 4
# IP_RECVERR and IPV6_RECVERR, which older Pythons have no names for.
_KEEP_ICMP_ERRORS, _KEEP_ICMP6_ERRORS = (socket.IPPROTO_IP, 11), (socket.IPPROTO_IPV6, 25)
# Seconds: time to send a lost packet again twice.
_CONNECT_SECONDS = 4


@dataclass(frozen=True)
class Interface:
    """One address of this host, with its interface."""

    name: str
    address: str
    network: str
    mtu: int
    # With dual stack, the node's address of the other family.
    secondary: Interface | None = None

    @property
    def per_family(self) -> list[Interface]:
        """This address and, with dual stack, the secondary one."""
        return [self, self.secondary] if self.secondary else [self]

    @property
    def node_ip(self) -> str:
        """The value for the kubelet's --node-ip."""
        return ",".join(each.address for each in self.per_family)


@dataclass(frozen=True)
class Listener:
    port: int
    program: str
    is_local: bool


def listeners() -> list[Listener]:
    """The TCP ports that this host listens on."""
    listing = commands.run("ss", "--no-header", "--listening", "--tcp", "--numeric", "--processes").stdout
    rows = re.findall(r'(?m)^LISTEN +\d+ +\d+ +(\S+):(\d+) +\S+ *(?:users:\(\("([^"]*)")?', listing)
    return [Listener(int(port), program, host.startswith(("127.", "[::1]"))) for host, port, program in rows]


def udp_listeners() -> dict[str, str]:
    """The program on each UDP port, by a name like 8472/udp. A tunnel of the kernel's has none."""
    listing = commands.run("ss", "--no-header", "--listening", "--udp", "--numeric", "--processes").stdout
    rows = re.findall(r'(?m)^UNCONN +\d+ +\d+ +\S+:(\d+) +\S+ *(?:users:\(\("([^"]*)")?', listing)
    return {f"{port}/udp": program for port, program in rows}


def host_name() -> str:
    return socket.gethostname().lower()


def resolve(host: str, families: Sequence[int]) -> list[str]:
    """The host's addresses of these families. Empty if the name does not resolve."""
    try:
        found = socket.getaddrinfo(host, None, socket.AF_UNSPEC if 6 in families else socket.AF_INET)
    except OSError:
        return []
    return sorted({str(entry[4][0]) for entry in found if addresses.family(str(entry[4][0])) in families})


def why_closed(host: str, port: int) -> str | None:
    """Why a TCP connection to this port fails, or None if it succeeds."""
    try:
        socket.create_connection((host, port), timeout=timeouts.scaled(3)).close()
    except OSError as error:
        return str(error)
    return None


def why_unreachable(address: str, port: int) -> str | None:
    """Why packets do not reach this port, or None if they do, even when nothing listens.

    A host answers for a closed port with a reset. A firewall is silent, or answers with ICMP.
    """
    is_ipv6 = addresses.family(address) == 6
    with socket.socket(socket.AF_INET6 if is_ipv6 else socket.AF_INET) as probe:
        probe.setsockopt(*(_KEEP_ICMP6_ERRORS if is_ipv6 else _KEEP_ICMP_ERRORS), 1)
        probe.settimeout(timeouts.scaled(_CONNECT_SECONDS))
        try:
            probe.connect((address, port))
        except ConnectionRefusedError:
            probe.setblocking(False)
            with suppress(OSError):
                probe.recv(1, socket.MSG_ERRQUEUE)
                return "a firewall rejects the connection"
        except OSError as error:
            return error.strerror or f"no answer in {timeouts.scaled(_CONNECT_SECONDS)} s"
    return None


def mac(interface: str) -> str:
    """The interface's MAC address. Empty for a tunnel, whose address is the same everywhere."""
    link = json.loads(commands.run("ip", "-json", "-details", "link", "show", "dev", interface).stdout)[0]
    is_own = link.get("link_type") == "ether" and link.get("linkinfo", {}).get("info_kind") != "ipvlan"
    return str(link["address"]) if is_own else ""


def interfaces(family: int) -> list[Interface]:
    """The host's global addresses of this family, without temporary ones."""
    return [
        Interface(
            link["ifname"],
            entry["local"],
            str(ipaddress.ip_interface(f"{entry['local']}/{entry['prefixlen']}").network),
            link["mtu"],
        )
        for link in _ip(family, "address", "show")
        for entry in link.get("addr_info", [])
        if entry.get("scope") == "global" and not entry.get("temporary")
    ]


def node_interface(wanted: str | None, families: Sequence[int] = ()) -> Interface:
    """For each family, the interface with that address or in that CIDR; by default, that of the default route."""
    given = addresses.by_family(wanted)
    primary, *further = families or list(given) or [4]
    if unused := [text for family, text in given.items() if family not in (primary, *further)]:
        name, services = setting("node_address"), setting("service_cidr")
        raise PortsideError(f"{name}: {unused[0]} is of an address family that {services} does not have.")
    first = _choose(primary, given.get(primary))
    return replace(first, secondary=_choose(further[0], given.get(further[0]), first.name)) if further else first


def _choose(family: int, wanted: str | None, beside: str | None = None) -> Interface:
    candidates = interfaces(family)
    has = ", ".join(candidate.address for candidate in candidates) or f"no IPv{family} address"
    if wanted:
        for candidate in candidates:
            if addresses.within(candidate.address, [wanted]):
                return candidate
        raise PortsideError(f"{setting('node_address')}: {wanted} matches no address of this host, which has {has}.")
    if not candidates:
        raise PortsideError(f"the cluster uses IPv{family}, and this host has {has}. Give it one.")
    defaults = sorted(_ip(family, "route", "show", "default"), key=lambda entry: entry.get("metric", 0))
    for route in ({"dev": beside}, *defaults):
        for candidate in candidates:
            if candidate.name == route.get("dev") and candidate.address == route.get("prefsrc", candidate.address):
                return candidate
    if len(candidates) == 1:
        return candidates[0]
    raise PortsideError(f"this host has no default route to go by. Set {setting('node_address')}; it has {has}.")


def routes(protocol: str) -> dict[str, str]:
    """The gateway of each route that this routing protocol has added."""
    found = [route for family in (4, 6) for route in _ip(family, "route", "show", "proto", protocol)]
    return {route["dst"]: route.get("gateway", "") for route in found}


def delete_route(destination: str, protocol: str) -> None:
    commands.run("ip", "route", "delete", destination, "proto", protocol)


def delete_routes(protocol: str) -> None:
    for family in (4, 6):
        commands.run("ip", f"-{family}", "route", "flush", "proto", protocol, check=family == 4)


def delete_routes_into(cidr: str) -> None:
    """Delete the routes into this network that were added without naming a protocol."""
    commands.run("ip", "-6" if ":" in cidr else "-4", "route", "flush", "root", cidr, "proto", "boot")


def delete_addresses(link: str) -> None:
    commands.run("ip", "address", "flush", "dev", link)


def links() -> list[str]:
    return [link["ifname"] for link in json.loads(commands.run("ip", "-json", "link", "show").stdout)]


def delete_link(name: str) -> None:
    commands.run("ip", "link", "delete", name)


def has_rule(program: str, table: str, rule: str) -> bool:
    return commands.run(program, "-w", "-t", table, "-C", *rule.split(), check=False).ok


def cluster_rules(networks: Collection[str]) -> dict[str, str]:
    """For each family that has rules of a cluster with these CNI networks, the script that removes them."""
    families = [family for family in ("iptables", "ip6tables") if commands.find(f"{family}-save")]
    saved = {family: commands.run(f"{family}-save", check=False).stdout for family in families}
    scripts = {family: packet_rules.removal(text, networks) for family, text in saved.items()}
    return {family: script for family, script in scripts.items() if script}


def remove_cluster_rules(networks: Collection[str]) -> None:
    for family, script in cluster_rules(networks).items():
        commands.run(f"{family}-restore", "--noflush", "--wait", stdin=script)


def cluster_tables() -> list[str]:
    """The nftables tables of kube-proxy and of the pod network, each as its family and name."""
    listing = commands.run("nft", "list", "tables", check=False).stdout if commands.find("nft") else ""
    names = "|".join(["kube-proxy", "cni_hostport", *(rf"{each}\S*" for each in registry.of_all("table_prefixes"))])
    return re.findall(rf"(?m)^table (\w+ (?:{names}))$", listing)


def table_rules(table: str) -> str:
    """The rules of an nftables table, without the members of its sets. Empty if there is no such table."""
    return (
        commands.run("nft", "--terse", "list", "table", *table.split(), check=False).stdout
        if commands.find("nft")
        else ""
    )


def delete_table(table: str) -> None:
    commands.run("nft", "delete", "table", *table.split())


def _ip(family: int, *arguments: str) -> list[Json]:
    """The JSON output of `ip` for one family. A kernel without IPv6 is no error."""
    return list(json.loads(commands.run("ip", "-json", f"-{family}", *arguments, check=family == 4).stdout or "[]"))


def why_unresolved(name: str, server: str, port: int = 53) -> str | None:
    """Why this name server has no address of its own family for the name, or None if it has one.

    The system's resolver cannot be told which server to use, and a minimal Debian 13 has no dig, host or nslookup.
    """
    is_ipv6 = addresses.family(server) == 6
    labels = b"".join(bytes([len(label)]) + label for label in name.encode().split(b"."))
    question = labels + struct.pack(">BHH", 0, _AAAA if is_ipv6 else _A, _INTERNET)
    query = secrets.token_bytes(2) + struct.pack(">5H", _RECURSIVE, 1, 0, 0, 0) + question
    reason = None
    for _ in range(_DNS_TRIES):
        with socket.socket(socket.AF_INET6 if is_ipv6 else socket.AF_INET, socket.SOCK_DGRAM) as link:
            link.settimeout(timeouts.scaled(_DNS_SECONDS))
            try:
                link.connect((server, port))
                link.send(query)
                _, flags, _, answers = struct.unpack_from(">4H", link.recv(4096).ljust(8, b"\0"))
            except OSError as error:
                reason = error.strerror or f"no answer in {timeouts.scaled(_DNS_SECONDS) * _DNS_TRIES} s"
                continue
        return None if answers else f"{ANSWERS} {_DNS_ERRORS.get(flags & 15, 'with no address')}"
    return reason
