"""Openings as ufw's rules. A comment marks those that are ours."""

from __future__ import annotations

import ipaddress
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..._addons.bridge import configuration as bridge
from .openings import IP_IN_IP, VRRP, Opening

COMMENT = "portside.k8s"
_ANYWHERE = {4: "0.0.0.0/0", 6: "::/0"}
# Action, protocol, port, destination, source port and source. Rules for an interface or an application never match.
_STORED = re.compile(r"(?m)^### tuple ### (route:)?([a-z]+)\S* (\S+) (\S+) (\S+) any (\S+) in(?: comment=(\w+))?$")
# ufw's commands cannot match a connection's state, so those rules go in the file that it loads after the user's rules.
AFTER_FILES = {4: "after.rules", 6: "after6.rules"}
AFTER_CHAINS = {4: "ufw-after-forward", 6: "ufw6-after-forward"}
AFTER_INPUT = "ufw-after-input"
_AFTER_COMMENT = "portside-pods"
_BEGIN, _END = f"# BEGIN {COMMENT}", f"# END {COMMENT}"
_BLOCK = re.compile(rf"(?ms)^{re.escape(_BEGIN)}$.*?^{re.escape(_END)}$\n?")


@dataclass(frozen=True)
class Rule:
    """One of ufw's stored rules."""

    opening: Opening
    allows: bool
    is_ours: bool


def expressible(openings: Iterable[Opening]) -> list[Opening]:
    """The openings in a form that ufw takes, which is no protocol by its number.

    VRRP is told by its multicast group instead, and IP-in-IP is left to `tunnel_rules`.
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
    """ufw's arguments to add an opening."""
    return [*(["route"] if opening.is_forwarded else []), "allow", *_match(opening), "comment", COMMENT]


def deleting(opening: Opening) -> list[str]:
    """ufw's arguments to delete an opening."""
    return [*(["route"] if opening.is_forwarded else []), "delete", "allow", *_match(opening)]


def after_rules(family: int, pods: str | None) -> list[list[str]]:
    """Rules of iptables that forward replies and published ports to the pods, and drop the rest.

    Host ports and node ports arrive rewritten (DNAT), which tells them from a request to a pod's own address. ufw's
    default policy would drop nothing here, as the pod networks append rules that accept all traffic to pods.
    """
    if pods is None:
        return []
    match = f"{AFTER_CHAINS[family]} -d {pods} -m conntrack"
    rest = f"--ctstate RELATED,ESTABLISHED,DNAT -m comment --comment {_AFTER_COMMENT}"
    return [f"{match} {rest} -j ACCEPT".split(), f"{match} ! {rest} -j DROP".split()]


def tunnel_rules(family: int, openings: Iterable[Opening]) -> list[list[str]]:
    """Rules of iptables that admit IP-in-IP. A pod network that uses nftables cannot overrule ufw, and admit it."""
    sources = [each.source for each in openings if each.protocol == IP_IN_IP and each.family == family == 4]
    return [f"{AFTER_INPUT} -s {each} -p 4 -m comment --comment {_AFTER_COMMENT} -j ACCEPT".split() for each in sources]


def with_after_rules(text: str, rules: list[list[str]]) -> str:
    """The text of after.rules or after6.rules, with these rules as our only ones."""
    lines = [_BEGIN, "*filter", *(f"-A {' '.join(rule)}" for rule in rules), "COMMIT", _END]
    block = "".join(f"{line}\n" for line in lines) if rules else ""
    if _BLOCK.search(text):
        return _BLOCK.sub(lambda _: block, text)
    return f"{text}\n{block}" if block and not text.endswith("\n") else text + block


def our_after_rules(listing: str) -> list[list[str]]:
    """Our rules in the output of `iptables -S`."""
    return [shlex.split(line)[1:] for line in listing.splitlines() if f"--comment {_AFTER_COMMENT} " in line]


def ahead_of_ufw(family: int, listing: str) -> list[list[str]]:
    """The pod network's accepting rules that come before ufw's chains, in the output of `iptables -S FORWARD`."""
    earlier, found, _ = listing.partition(f"-A FORWARD -j {AFTER_CHAINS[family]}")
    lines = [line for line in earlier.splitlines() if bridge.RULE_COMMENT in line or line.endswith("-j FLANNEL-FWD")]
    return [shlex.split(line)[1:] for line in lines] if found else []


def _match(opening: Opening) -> list[str]:
    anywhere = _ANYWHERE[opening.family]
    return [
        *(["proto", opening.protocol] if opening.protocol else []),
        *("from", opening.source or anywhere, "to", opening.destination or anywhere),
        *(["port", opening.ports.replace("-", ":")] if opening.ports else []),
    ]


def _normal(network: str) -> str:
    """A network as ufw stores it: one address has no prefix length, and anywhere is ""."""
    if network in ("", *_ANYWHERE.values()):
        return ""
    parsed = ipaddress.ip_network(network, strict=False)
    return str(parsed.network_address if parsed.num_addresses == 1 else parsed)
