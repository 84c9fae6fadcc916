"""The no_proxy list: its normal form, what a cluster needs in it, and matching as Go does it."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable
from itertools import chain

from ..base import addresses, values
from ..base.addresses import as_address
from ..base.errors import PortsideError, each
from ..ports import ports

LOOPBACK = ("localhost", "127.0.0.1")
# Linux refuses to start a program with a NAME=value above 128 KiB, its final zero byte included.
MAX_LENGTH = 2**17 - len("NO_PROXY=\0")
# A list that is far too long is refused after so many words, not after all.
_BATCH = 5000
_NAME = re.compile(r"\.?[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_PARTIAL_ADDRESS = re.compile(r"([0-9]{1,3}(?:\.[0-9]{1,3}){0,2})(?:\.|\.?\*(?:\.\*)*)?")
_DIGITS = re.compile(r"[0-9.-]+")
_MAPPED = ipaddress.IPv6Network("::ffff:0:0/96")


def normalise(value: object) -> list[str]:
    """Parse no_proxy into entries that Go understands. A range of addresses becomes CIDRs."""
    joined = " ".join(values.words(value)).lower().replace(" / ", "/")
    words = re.sub(r"(?<=[0-9a-f:]) - (?=[0-9]|[0-9a-f]*:)", "-", joined).split()
    distinct = list(dict.fromkeys(words))
    found: list[str] = []
    for start in range(0, len(distinct), _BATCH):
        found = check_length(chain(found, *each(_entries, distinct[start : start + _BATCH])))
    return found


def check_length(entries: Iterable[str]) -> list[str]:
    """The entries without repeats. A list that no environment variable could hold is refused."""
    found = combine(entries)
    if len(",".join(found)) > MAX_LENGTH:
        raise PortsideError(
            f"with the cluster's own entries the list is longer than {MAX_LENGTH} characters, "
            "and Linux would refuse to start containerd. Use CIDRs and domains."
        )
    return found


def combine(*lists: Iterable[str]) -> list[str]:
    """The entries of all lists in order, without repeats."""
    return list(dict.fromkeys(entry for entries in lists for entry in entries))


def for_cluster(*, domain: str | None, networks: Iterable[str | None], hosts: Iterable[str | None]) -> list[str]:
    """The entries that a cluster needs in no_proxy.

    .svc is one, as webhooks are called as NAME.NAMESPACE.svc, without the cluster's domain.
    """
    domains = [".svc", f".{domain}" if domain else None]
    # A node named 01 is skipped: nobody reaches it by that name, and `normalise` takes it for part of an address.
    names = [name for name in (*domains, *hosts) if name and (as_address(name) or not _DIGITS.fullmatch(name))]
    return normalise([entry for entry in (*LOOPBACK, *networks, *names) if entry])


def kind(entry: str) -> str:
    """What a normalised entry is: all, network, address, port, domain or name."""
    if entry == "*":
        return "all"
    if "/" in entry:
        return "network"
    if as_address(entry):
        return "address"
    if ":" in entry:
        return "port"
    return "domain" if entry.startswith(".") else "name"


def bypasses(entries: Iterable[str], host: str, port: int) -> bool:
    """Whether a request to that host and port skips the proxy."""
    return first_match(entries, host, port) is not None


def first_match(entries: Iterable[str], host: str, port: int) -> str | None:
    """The first entry that lets a request to that host and port skip the proxy."""
    host = _address(host) or _ascii(host.lower().removesuffix("."))
    return next((entry for entry in entries if _matches(entry, host, port)), None)


def _matches(entry: str, host: str, port: int) -> bool:
    form = kind(entry)
    if form == "all":
        return True
    if form == "network":
        return addresses.within(host, [entry])
    if form == "port":
        entry, only_port = addresses.split_host_port(entry)
        return only_port == port and _matches(entry, host, port)
    if form == "address" or as_address(host):
        return entry == host
    return host.endswith(entry) if form == "domain" else host == entry or host.endswith(f".{entry}")


def _entries(word: str) -> list[str]:
    """The normal form of one word of the list. Only a range gives several entries."""
    if word == "*":
        return [word]
    if "@" in word:
        raise PortsideError('an entry has "@" in it. Give host names alone, without credentials.')
    if "://" in word:
        raise PortsideError(f'"{word}" is a URL, which matches nothing. Write {word.split("/")[2]}.')
    if word.startswith("no_proxy="):
        raise PortsideError(f'"{word}" is an assignment. Leave out "no_proxy=".')
    if "%" in word:  # ipaddress would take it for an IPv6 zone, which no reader knows
        return [_name(word)]
    if "/" in word:
        return [_network(addresses.network(word))]
    first, dash, last = word.partition("-")
    if dash and as_address(first) and (as_address(last) or not re.search("[a-z]", last)):
        return _cover(word, first, last)
    if address := _address(word.removeprefix("[").removesuffix("]")):
        return [address]
    if match := re.fullmatch(r"\[([0-9a-f:.]+)\]:([0-9]+)|([^:]+):([0-9]+)", word):
        host = match[1] or match[3]
        return [addresses.join_host_port(_address(host) or _name(host), ports.port(match[2] or match[4]))]
    return [_name(word)]


def _address(text: str) -> str | None:
    """An IP address in its normal form, or None for other text. Go reads ::ffff:192.0.2.1 as 192.0.2.1."""
    address = as_address(text)
    return None if address is None else str(getattr(address, "ipv4_mapped", None) or address)


def _network(cidr: str) -> str:
    block = ipaddress.ip_network(cidr)
    if isinstance(block, ipaddress.IPv6Network) and block.subnet_of(_MAPPED):
        return f"{block.network_address.ipv4_mapped}/{block.prefixlen - _MAPPED.prefixlen}"
    return cidr


def _cover(word: str, first: str, last: str) -> list[str]:
    """The fewest CIDRs that hold exactly the addresses of a range."""
    if last.isdigit():
        last = f"{first.rpartition('.')[0]}.{last}"
    try:
        blocks = ipaddress.summarize_address_range(ipaddress.ip_address(first), ipaddress.ip_address(last))
        return [_network(str(block)) for block in blocks]
    except (ValueError, TypeError):
        raise PortsideError(f'"{word}" is not a range from a lower to a higher address of one family.') from None


def _ascii(name: str) -> str:
    try:
        return name if name.isascii() else re.sub(r"[^.]+", lambda label: label[0].encode("idna").decode(), name)
    except UnicodeError:
        return name


def _name(word: str) -> str:
    if partial := _PARTIAL_ADDRESS.fullmatch(word):
        octets = partial[1].split(".")
        meant = ".".join([*octets, "0", "0", "0"][:4])
        if as_address(meant):
            raise PortsideError(
                f'"{word}" matches nothing in containerd or the kubelet. Write {meant}/{8 * len(octets)}.'
            )
    name = _ascii((word[1:] if word.startswith("*.") else word).removesuffix("."))
    if not _NAME.fullmatch(name) or _DIGITS.fullmatch(name):
        raise PortsideError(
            f'"{word}" is not a host name, a domain, an address, a CIDR or a range. '
            "Write it like host.example.com, .example.com, 192.0.2.0/24 or 192.0.2.10-192.0.2.50."
        )
    return name
