"""Openings as two policies of firewalld. A policy holds for every zone, so no zone of the user's is edited."""

from __future__ import annotations

import re
from collections.abc import Iterable
from xml.sax.saxutils import quoteattr

from ..base.units import HEADER
from .openings import Opening

INCOMING, FORWARDED = "portside-in", "portside-pods"
NAMES = (INCOMING, FORWARDED)
# firewalld 2 asks no policy about traffic that stays within the default zone, so the pods get a zone of their own.
ZONE = "portside"
_HEAD = ('<?xml version="1.0" encoding="utf-8"?>', f"<!-- {HEADER.strip('# ').strip()} -->")
# Above 0, a policy comes after the rules of a zone and before its target: what the user rejects stays rejected.
_PRIORITY = 100
_ZONE_OPTIONS = {
    "sources": "source",
    "services": "service",
    "ports": "port",
    "protocols": "protocol",
    "source-ports": "source-port",
    "icmp-blocks": "icmp-block",
}


def by_policy(openings: list[Opening]) -> dict[str, list[Opening]]:
    """The openings of each of our two policies, by its name."""
    return {name: [each for each in openings if each.is_forwarded == (name == FORWARDED)] for name in NAMES}


def document(name: str, openings: Iterable[Opening]) -> str:
    """The XML file of one policy."""
    lines = [
        *_HEAD,
        f'<policy priority="{_PRIORITY}" target="CONTINUE">',
        '  <ingress-zone name="ANY"/>',
        f'  <egress-zone name="{"ANY" if name == FORWARDED else "HOST"}"/>',
    ]
    for each in openings:
        parts = "".join(f"<{part}/>" for part in _parts(each))
        lines.append(f'  <rule family="ipv{each.family}">{parts}<accept/></rule>')
    return "\n".join([*lines, "</policy>\n"])


def zone_document(sources: Iterable[str]) -> str:
    """The XML file of the pods' zone, which accepts all from these networks."""
    lines = [f"  <source address={quoteattr(source)}/>" for source in sorted(sources)]
    return "\n".join([*_HEAD, '<zone target="ACCEPT">', *lines, "</zone>\n"])


def rich_rule(opening: Opening) -> str:
    """An opening as the rich rule that firewall-cmd lists."""
    return " ".join([f'rule family="ipv{opening.family}"', *_parts(opening), "accept"])


def zone_settings(listing: str) -> set[tuple[str, str]]:
    """Parse --list-all-zones into pairs of a zone and the option of firewall-cmd that adds one of its settings."""
    found: set[tuple[str, str]] = set()
    for zone, body in re.findall(r"(?m)^(\S+).*\n((?:[ \t].*\n?)*)", listing):
        for title, words in re.findall(r"(?m)^ +([a-z-]+): (.*)$", body):
            if title in _ZONE_OPTIONS:
                found |= {(zone, f"--add-{_ZONE_OPTIONS[title]}={word}") for word in words.split()}
            elif title in ("masquerade", "forward") and words == "yes":
                found.add((zone, f"--add-{title}"))
        found |= {(zone, f"--add-rich-rule={rule}") for rule in re.findall(r"(?m)^\t(rule .*)$", body)}
        found |= {(zone, f"--add-forward-port={port}") for port in re.findall(r"(?m)^\t(port=.*)$", body)}
    return found


def zones_by_source(settings: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The zone that each source network is bound to."""
    return {option.partition("=")[2]: zone for zone, option in settings if option.startswith("--add-source=")}


def _parts(opening: Opening) -> list[str]:
    ends = {"source": opening.source, "destination": opening.destination}
    found = [f"{end} address={quoteattr(network)}" for end, network in ends.items() if network]
    if opening.ports:
        found.append(f'port port="{opening.ports}" protocol="{opening.protocol}"')
    elif opening.protocol:
        found.append(f'protocol value="{opening.protocol}"')
    return found
