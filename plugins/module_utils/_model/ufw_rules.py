"""Openings as ufw's rules. A comment marks those that are ours."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from .openings import IP_IN_IP, VRRP, Opening

COMMENT = "portside.k8s"
_ANYWHERE = {4: "0.0.0.0/0", 6: "::/0"}
# Action, protocol, port, destination, source port and source. Rules for an interface or an application never match.
_STORED = re.compile(r"(?m)^### tuple ### (route:)?([a-z]+)\S* (\S+) (\S+) (\S+) any (\S+) in(?: comment=(\w+))?$")


@dataclass(frozen=True)
class Rule:
    opening: Opening
    allows: bool
    is_ours: bool


def expressible(openings: Iterable[Opening]) -> list[Opening]:
    """ufw takes no protocol by its number.

    VRRP is told by its multicast group instead, and Calico admits its own IP-in-IP ahead of ufw's chains.
    """
    return [
        replace(
            each,
            protocol="" if each.protocol == VRRP else each.protocol,
            source=_normal(each.source),
            destination=_normal(each.destination),
        )
        for each in openings
        if each.protocol != IP_IN_IP
    ]


def stored(text: str) -> list[Rule]:
    """The rules in user.rules or user6.rules."""
    found = []
    for route, action, protocol, port, destination, source, comment in _STORED.findall(text):
        protocol, port = ("" if word == "any" else word.replace(":", "-") for word in (protocol, port))
        opening = Opening(6 if ":" in source else 4, _normal(source), _normal(destination), protocol, port, bool(route))
        found.append(Rule(opening, action in ("allow", "limit"), comment == COMMENT.encode().hex()))
    return found


def adding(opening: Opening) -> list[str]:
    return [*(["route"] if opening.is_forwarded else []), "allow", *_match(opening), "comment", COMMENT]


def deleting(opening: Opening) -> list[str]:
    return [*(["route"] if opening.is_forwarded else []), "delete", "allow", *_match(opening)]


def _match(opening: Opening) -> list[str]:
    anywhere = _ANYWHERE[opening.family]
    return [
        *(["proto", opening.protocol] if opening.protocol else []),
        *("from", opening.source or anywhere, "to", opening.destination or anywhere),
        *(["port", opening.ports.replace("-", ":")] if opening.ports else []),
    ]


def _normal(network: str) -> str:
    """As ufw stores it: one address has no prefix length."""
    if network in ("", *_ANYWHERE.values()):
        return ""
    parsed = ipaddress.ip_network(network, strict=False)
    return str(parsed.network_address if parsed.num_addresses == 1 else parsed)
