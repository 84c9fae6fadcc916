"""The proxy as a pod's environment."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterable, Iterator
from itertools import takewhile

from ..base import urls
from . import no_proxy
from .proxy import ProxySettings

JAVA_OPTIONS, JAVA_HOSTS = "JAVA_TOOL_OPTIONS", "JAVA_NON_PROXY_HOSTS"


def of(settings: ProxySettings) -> dict[str, str]:
    """The usual variables, and Java's unless the list is too long for them.

    Every JVM reads JAVA_TOOL_OPTIONS, and prints it, so that has no password.
    """
    if not settings.active:
        return {}
    hosts = "|".join(non_proxy_hosts(settings.effective_no_proxy))
    proxies = {scheme: proxy for scheme in urls.SCHEMES if (proxy := settings.proxy(scheme))}
    options = [f"-D{scheme}.proxyHost={each.host} -D{scheme}.proxyPort={each.port}" for scheme, each in proxies.items()]
    java = {JAVA_OPTIONS: " ".join([*options, f"-Dhttp.nonProxyHosts={hosts}"]), JAVA_HOSTS: hosts}
    fits = len(JAVA_OPTIONS + java[JAVA_OPTIONS]) <= no_proxy.MAX_LENGTH
    return {**settings.environment(), **(java if fits else {})}


def non_proxy_hosts(entries: Iterable[str]) -> list[str]:
    """no_proxy as Java spells it, which knows only a star at the start or the end of a name, and no port."""
    return list(dict.fromkeys(pattern for entry in entries for pattern in _patterns(entry)))


def _patterns(entry: str) -> Iterator[str]:
    kind = no_proxy.kind(entry)
    if kind == "network":
        yield from _of_network(ipaddress.ip_network(entry))
    elif kind == "address":
        yield f"[{entry}]" if ":" in entry else entry
    elif kind == "name":
        yield from (entry, f"*.{entry}")
    elif kind != "port":
        yield "*" + entry.removeprefix("*")


def _of_network(network: ipaddress.IPv4Network | ipaddress.IPv6Network) -> Iterator[str]:
    if network.version == 6:
        # The spelling of an address is certain only up to its first group of zeros, so this may cover more.
        groups = [group.lstrip("0") for group in network.network_address.exploded.split(":")]
        if leading := list(takewhile(bool, groups[: min(network.prefixlen // 16, 7)])):
            yield f"[{':'.join(leading)}:*"
        return
    octets = max(-(-network.prefixlen // 8), 1)
    for part in network.subnets(new_prefix=8 * octets):
        yield ".".join([*str(part.network_address).split(".")[:octets], *["*"] * (octets < 4)])
