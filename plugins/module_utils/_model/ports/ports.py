"""Ports, and sets of them written like 80,443,30000-32767."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby

from ..base import values
from ..base.errors import PortsideError, each, setting

DEFAULT_RANGE = "30000-32767"
# kube-proxy takes a node port on 127.0.0.1 too, so the ports that listen only there count.
CLUSTER_PORTS = {
    22: "SSH",
    **dict.fromkeys((2379, 2380, 2381), "etcd"),
    6443: "the API server",
    **dict.fromkeys((10248, 10250), "the kubelet"),
    **dict.fromkeys((10249, 10256), "kube-proxy"),
    10257: "the controller manager",
    10259: "the scheduler",
}
# As the kernel shortens their names.
CLUSTER_PROGRAMS = ("etcd", "kubelet", "kube-proxy", "kube-apiserver", "kube-controller", "kube-scheduler")
LEAST_SOURCE_PORTS = 10_000
USUAL_SOURCE_PORTS, WIDEST_SOURCE_PORTS = "32768-60999", "1024-65535"


def port(value: object) -> int:
    """Parse one port."""
    written = values.text(value).lower().removeprefix(":").removesuffix("/tcp")
    if not re.fullmatch(r"[0-9]{1,5}", written) or not 1 <= int(written) <= 65535:
        raise PortsideError(f'"{written}" is not a port from 1 to 65535. Write one number, like 8080.')
    return int(written)


def public_port(value: object) -> int:
    """Parse a port for the ingress, which cannot be one of the cluster's own."""
    number = port(value)
    if number in CLUSTER_PORTS:
        raise PortsideError(f"{number} is the port of {CLUSTER_PORTS[number]}. Choose another.")
    return number


def port_set(value: object) -> set[int]:
    """Parse ports and ranges, like 80,443,30000-32767."""
    lines = (" ".join(values.without_bullets(values.word(item)).lower().split()) for item in values.items(value))
    # Ranges as shells and people write them.
    joined = [re.sub(r" ?\+ ?", "+", re.sub(r" ?(-|\.\.|to) ?", "-", line)) for line in lines]
    found: set[int] = set()
    reached = 0
    for low, high in sorted(each(_span, values.words(joined))):
        found.update(range(max(low, reached + 1), high + 1))
        reached = max(reached, high)
    return found


def port_list(value: object) -> list[int]:
    return sorted(port_set(value))


def node_ports(value: object) -> str:
    """Parse node_port_range, which is a range or a list of ports and ranges, into its shortest text."""
    found = port_set(value)
    if not found or (len(found) < 2 and "-" not in str(value)):
        raise PortsideError(f'"{text(found)}" is not a range. Write it like {DEFAULT_RANGE} or 80,443,{DEFAULT_RANGE}.')
    return text(found) if len(found) > 1 else enclosing(text(found))


def port_range(value: object) -> str:
    """Parse a single range, as the API server's flag takes it."""
    written = node_ports(value)
    if "," in written:
        raise PortsideError(f'"{written}": this flag takes one range. Set {setting("node_port_range")} to the list.')
    return written


def enclosing(written: str) -> str:
    """The one range from a list's lowest port to its highest."""
    found = port_set(written)
    return f"{min(found)}-{max(found)}"


def text(ports: Iterable[int]) -> str:
    """Ports as a list like 80,443,30000-32767, which is the kernel's form too."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(sorted(ports)), lambda at: at[1] - at[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def source_port_shortage(written: str, source_range: str, reserved_by_others: str = "") -> str | None:
    """A sentence if these node ports leave the kernel too few source ports.

    Node ports that the kernel would never pick take nothing away, however few it has.
    """
    before = port_set(source_range) - port_set(reserved_by_others)
    left = len(before - port_set(written))
    if left >= min(LEAST_SOURCE_PORTS, len(before)):
        return None
    return (
        f"{written} leaves the kernel {left} of its source ports {source_range} for outgoing connections, "
        f"and it needs {LEAST_SOURCE_PORTS:,}. Narrow the range, or widen net.ipv4.ip_local_port_range."
    )


def _span(word: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]+)(?:([-+])([0-9]{1,6}))?(?:/tcp|/udp)?", word)
    if re.fullmatch(r"[0-9]+:[0-9]+", word):  # a range to iptables, and a mapping to Docker
        low, high = sorted(map(port, word.split(":")))
        raise PortsideError(f'"{word}" is not a range. Write {low}-{high}, or {low},{high} for two ports.')
    if not match:
        raise PortsideError(f'"{word}" is not a range or a port. Write it like {DEFAULT_RANGE} or 443.')
    low = port(match[1])
    high = port(low + int(match[3]) if match[2] == "+" else match[3] or low)
    if low > high:
        raise PortsideError(f'"{word}" runs backwards. Write {high}-{low}.')
    return low, high
