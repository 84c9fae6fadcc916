"""How each program reads a no_proxy list, and what it cannot express.

Go programs and our own requests follow every entry as no_proxy.py defines it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from .no_proxy import kind

_SHOWN = 3


def variable(entries: Sequence[str]) -> str:
    """The value for NO_PROXY and no_proxy. It suits both Go and curl, whichever spelling a program prefers."""
    return "*" if "*" in entries else ",".join(entries)  # curl knows "*" only as the whole value


def apt_hosts(entries: Iterable[str]) -> set[str]:
    """The entries that apt can take: exact hosts, and no IPv6 address, as "::" separates names in its settings."""
    return {entry for entry in entries if kind(entry) in ("name", "address") and ":" not in entry}


def _is(*kinds: str) -> Callable[[str], bool]:
    return lambda entry: kind(entry) in kinds


def _is_ipv6(entry: str) -> bool:
    return entry.count(":") > 1


_LATER = "They hold for the {} that the host has now; run again after adding one."
_LIMITS: tuple[tuple[str, Callable[[str], bool], str], ...] = (
    ("curl", _is("port"), "knows no ports, and uses the proxy for {}."),
    ("curl", _is("domain"), "also skips the proxy for the bare name of {}."),
    ("curl", _is("network"), "ignores {} before version 7.86."),
    ("curl", lambda entry: _is_ipv6(entry) and kind(entry) == "network", "can misread {} before version 8.18."),
    ("apt", _is_ipv6, "cannot express IPv6, and uses the proxy for {}."),
    (
        "apt",
        lambda entry: not _is_ipv6(entry) and kind(entry) in ("domain", "network", "port"),
        "takes exact hosts only, not {}. " + _LATER.format("sources"),
    ),
    ("dnf", lambda entry: entry != "*", "has no list for {}. " + _LATER.format("repositories")),
)


def limits(entries: Sequence[str], readers: Iterable[str]) -> list[str]:
    """One sentence for each way in which one of these readers departs from the entries."""
    present = () if "*" in entries else tuple(readers)
    found = []
    for reader, affects, sentence in _LIMITS:
        if reader in present and (affected := list(filter(affects, entries))):
            more = f" and {len(affected) - _SHOWN} more" if len(affected) > _SHOWN else ""
            found.append(f"{reader} {sentence.format(', '.join(affected[:_SHOWN]) + more)}")
    return found
