"""The no_proxy list: its normal form, what a cluster needs in it, and matching as Go does it."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable

from . import addresses, ports, values
from .addresses import as_address
from .errors import PortsideError

LOOPBACK = ("localhost", "127.0.0.1")
# Linux refuses to start a program with a variable above 128 KiB.
MAX_LENGTH = 100_000
_NAME = re.compile(r"\.?[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_PARTIAL_ADDRESS = re.compile(r"([0-9]{1,3}(?:\.[0-9]{1,3}){0,2})(?:\.|\.?\*(?:\.\*)*)?")


def normalise(value: object) -> list[str]:
    words = re.sub(r"(?<=[0-9]) - (?=[0-9])", "-", " ".join(values.words(value))).lower().split()
    entries = combine(*map(_entries, words))
    if len(",".join(entries)) > MAX_LENGTH:
        raise PortsideError(f"the list is longer than {MAX_LENGTH} characters. Use CIDRs and domains.")
    return entries


def combine(*lists: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(entry for entries in lists for entry in entries))


def for_cluster(*, domain: str | None, networks: Iterable[str | None], hosts: Iterable[str | None]) -> list[str]:
    """What must never go to a proxy. Webhooks are called as NAME.NAMESPACE.svc, without the cluster's domain."""
    domains = [".svc", f".{domain}" if domain else None]
    return normalise([entry for entry in (*LOOPBACK, *networks, *domains, *hosts) if entry])


def networks_in(entries: Iterable[str]) -> list[str]:
    return [entry for entry in entries if "/" in entry]


def bypasses(entries: Iterable[str], host: str, port: int) -> bool:
    host = host.lower().removesuffix(".")
    host = str(as_address(host) or host)
    return any(_matches(entry, host, port) for entry in entries)


def _matches(entry: str, host: str, port: int) -> bool:
    if entry == "*":
        return True
    if "/" in entry:
        return addresses.within(host, [entry])
    if ":" in entry and not as_address(entry):
        entry, only_port = addresses.split_host_port(entry)
        if only_port != port:
            return False
    if as_address(entry) or as_address(host):
        return entry == host
    return host.endswith(entry) if entry.startswith(".") else host == entry or host.endswith(f".{entry}")


def _entries(word: str) -> list[str]:
    if word == "*":
        return [word]
    if "@" in word:
        raise PortsideError('an entry has "@" in it. Give host names alone, without credentials.')
    if "://" in word:
        raise PortsideError(f'"{word}" is a URL, which matches nothing. Write {word.split("/")[2]}.')
    if "/" in word:
        return [addresses.network(word)]
    first, dash, last = word.partition("-")
    if dash and as_address(first) and (as_address(last) or not re.search("[a-z]", last)):
        return _cover(word, first, last)
    if "%" not in word and (address := as_address(word.removeprefix("[").removesuffix("]"))):
        return [str(address)]
    if match := re.fullmatch(r"\[([0-9a-f:.]+)\]:([0-9]+)|([^:]+):([0-9]+)", word):
        host = match[1] or match[3]
        return [addresses.join_host_port(str(as_address(host) or _name(host)), ports.port(match[2] or match[4]))]
    return [_name(word)]


def _cover(word: str, first: str, last: str) -> list[str]:
    """The fewest CIDRs that hold exactly the addresses of a range."""
    if last.isdigit():
        last = f"{first.rpartition('.')[0]}.{last}"
    try:
        blocks = ipaddress.summarize_address_range(ipaddress.ip_address(first), ipaddress.ip_address(last))
        return [str(block) for block in blocks]
    except (ValueError, TypeError):
        raise PortsideError(f'"{word}" is not a range from a lower to a higher address of one family.') from None


def _name(word: str) -> str:
    if partial := _PARTIAL_ADDRESS.fullmatch(word):
        octets = partial[1].split(".")
        meant = ".".join([*octets, "0", "0", "0"][:4])
        if as_address(meant):
            raise PortsideError(
                f'"{word}" matches nothing in containerd or the kubelet. Write {meant}/{8 * len(octets)}.'
            )
    name = (word[1:] if word.startswith("*.") else word).removesuffix(".")
    if not _NAME.fullmatch(name) or re.fullmatch(r"[0-9.-]+", name):
        raise PortsideError(
            f'"{word}" is not a host name, a domain, an address, a CIDR or a range. '
            "Write it like host.example.com, .example.com, 192.0.2.0/24 or 192.0.2.10-192.0.2.50."
        )
    return name
