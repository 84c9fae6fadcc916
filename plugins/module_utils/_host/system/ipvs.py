"""What kube-proxy keeps in the kernel in its mode ipvs: an interface, virtual servers and IP sets."""

from __future__ import annotations

import json
import re

from . import commands, network

# kube-proxy puts each Service's address on this interface.
INTERFACE = "kube-ipvs0"
_PROGRAMS = ("ipvsadm", "ipset")


def missing_programs() -> list[str]:
    return [name for name in _PROGRAMS if not commands.find(name)]


def remove_virtual_servers() -> None:
    """Remove the virtual servers of Services and node ports. Any other is the host's own."""
    (link,) = json.loads(commands.run("ip", "-json", "address", "show", "dev", INTERFACE).stdout)
    services = {each["local"] for each in link["addr_info"]}
    sets = commands.run("ipset", "save").stdout
    node_ports = set(re.findall(r"(?m)^add KUBE-(?:6-)?NODE-PORT-\S+ (?:\S+:)?(\d+)\b", sets))
    saved = commands.run("ipvsadm", "--save", "--numeric").stdout
    for server, address, port in re.findall(r"(?m)^-A (\S+ \[?([^\s\]]+)\]?:(\d+)) ", saved):
        if address in services or port in node_ports:
            commands.run("ipvsadm", "--delete-service", *server.split())


def remove_sets() -> None:
    """Remove kube-proxy's sets, once no packet rule names them."""
    for name in commands.run("ipset", "list", "-name").stdout.split():
        if name.startswith("KUBE-"):
            commands.run("ipset", "destroy", name)


def has_interface() -> bool:
    return INTERFACE in network.links()
