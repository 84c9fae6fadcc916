"""The resolv.conf for pods, on a host whose own would make CoreDNS exit."""

from __future__ import annotations

import re

from ..base import addresses
from ..base.units import HEADER
from ..base.values import Json

FILE = "/etc/kubernetes/portside-resolv.conf"
HOSTS_OWN, OF_RESOLVED = "/etc/resolv.conf", "/run/systemd/resolve/resolv.conf"
# In a pod, these are the pod itself.
_OWN_ADDRESSES = ("127.0.0.0/8", "0.0.0.0/32", "::1/128", "::/128")


def replacement(kubelets: str, hosts_own: str, node_address: str) -> str | None:
    """The text to use in place of the kubelet's file, or None if that one will do.

    CoreDNS exits if it has no name server, or is its own. The node's address stands in: a resolver that listens there
    answers, and otherwise the query is refused at once.
    """
    if servers(kubelets) and servers(kubelets) == reachable(kubelets):
        return None
    found = reachable(kubelets) or reachable(hosts_own) or [node_address]
    kept = re.findall(r"(?m)^(?:search|domain|options)[ \t].*", kubelets)
    return HEADER + "".join(f"{line}\n" for line in [*(f"nameserver {each}" for each in found), *kept])


def servers(text: str) -> list[str]:
    return re.findall(r"(?m)^[ \t]*nameserver[ \t]+(\S+)", text)


def reachable(text: str) -> list[str]:
    return [each for each in servers(text) if not addresses.within(each, _OWN_ADDRESSES)]


def is_needed(kubelet_config: Json, corefile: str | None) -> bool:
    """Whether CoreDNS depends on the host's name servers, and the user has chosen no file of them."""
    return "resolvConf" not in kubelet_config and HOSTS_OWN in (corefile or HOSTS_OWN)
