"""The host's names, addresses, routes and packet rules."""

from __future__ import annotations

import ipaddress
import json
import socket
from dataclasses import dataclass

from .._model import addresses, packet_rules
from .._model.errors import PortsideError
from .._model.values import Json
from . import commands


@dataclass(frozen=True)
class Interface:
    name: str
    address: str
    network: str
    mtu: int


def host_name() -> str:
    return socket.gethostname().lower()


def resolve(host: str) -> list[str]:
    try:
        return sorted({str(entry[4][0]) for entry in socket.getaddrinfo(host, None, socket.AF_INET)})
    except OSError:
        return []


def why_closed(host: str, port: int) -> str | None:
    try:
        socket.create_connection((host, port), timeout=3).close()
    except OSError as error:
        return str(error)
    return None


def interfaces() -> list[Interface]:
    return [
        Interface(
            link["ifname"],
            entry["local"],
            str(ipaddress.ip_interface(f"{entry['local']}/{entry['prefixlen']}").network),
            link["mtu"],
        )
        for link in _ip("address", "show")
        for entry in link.get("addr_info", [])
        if entry.get("scope") == "global"
    ]


def node_interface(wanted: str | None) -> Interface:
    """The interface with that address, or in that CIDR; by default, that of the default route."""
    candidates = interfaces()
    has = ", ".join(candidate.address for candidate in candidates) or "no IPv4 address"
    if wanted:
        for candidate in candidates:
            if addresses.within(candidate.address, [wanted]):
                return candidate
        raise PortsideError(f"node_address: {wanted} matches no address of this host, which has {has}.")
    for route in sorted(_ip("route", "show", "default"), key=lambda entry: entry.get("metric", 0)):
        for candidate in candidates:
            if candidate.name == route.get("dev") and candidate.address == route.get("prefsrc", candidate.address):
                return candidate
    if len(candidates) == 1:
        return candidates[0]
    raise PortsideError(f"this host has no default route to choose its address by. Set node_address; it has {has}.")


def routes(protocol: str) -> dict[str, str]:
    return {route["dst"]: route.get("gateway", "") for route in _ip("route", "show", "proto", protocol)}


def delete_route(destination: str, protocol: str) -> None:
    commands.run("ip", "route", "delete", destination, "proto", protocol)


def links() -> list[str]:
    return [link["ifname"] for link in json.loads(commands.run("ip", "-json", "link", "show").stdout)]


def delete_link(name: str) -> None:
    commands.run("ip", "link", "delete", name)


def has_rule(table: str, rule: str) -> bool:
    return commands.run("iptables", "-w", "-t", table, "-C", *rule.split(), check=False).ok


def cluster_rules() -> dict[str, str]:
    """For each family that has rules of a cluster, the script that removes them."""
    families = [family for family in ("iptables", "ip6tables") if commands.find(f"{family}-save")]
    scripts = {family: packet_rules.removal(commands.run(f"{family}-save", check=False).stdout) for family in families}
    return {family: script for family, script in scripts.items() if script}


def remove_cluster_rules() -> None:
    for family, script in cluster_rules().items():
        commands.run(f"{family}-restore", "--noflush", "--wait", stdin=script)


def _ip(*arguments: str) -> list[Json]:
    return list(json.loads(commands.run("ip", "-json", "-4", *arguments).stdout or "[]"))
