"""Ports and node port ranges."""

from __future__ import annotations

import re
from collections.abc import Iterable

from . import values
from .errors import PortsideError
from .values import Json, dig

DEFAULT_RANGE = "30000-32767"
CLUSTER_PORTS = {
    22: "SSH",
    2379: "etcd",
    2380: "etcd",
    6443: "the API server",
    10250: "the kubelet",
    10256: "kube-proxy",
}


def port(value: object) -> int:
    written = values.text(value)
    if not re.fullmatch(r"[0-9]{1,5}", written) or not 1 <= int(written) <= 65535:
        raise PortsideError(f'"{written}" is not a port from 1 to 65535.')
    return int(written)


def public_port(value: object) -> int:
    number = port(value)
    if number in CLUSTER_PORTS:
        raise PortsideError(f"{number} is the port of {CLUSTER_PORTS[number]}. Choose another.")
    return number


def port_range(value: object) -> str:
    written = ",".join(map(values.text, value)) if isinstance(value, list) else values.text(value)
    if "," in written:
        raise PortsideError(f'"{written}" is a list, and the API server takes one range. Write it like 80-32767.')
    match = re.fullmatch(r"([0-9]+)\s*-\s*([0-9]+)", written)
    if not match:
        raise PortsideError(f'"{written}" is not a range. Write it like {DEFAULT_RANGE}.')
    low, high = port(match[1]), port(match[2])
    if low > high:
        raise PortsideError(f'"{written}" runs backwards. Write {high}-{low}.')
    return f"{low}-{high}"


def cluster_ports_in(range_text: str) -> list[int]:
    low, high = map(int, range_text.split("-"))
    return [number for number in CLUSTER_PORTS if low <= number <= high]


def outside(range_text: str, services: Iterable[Json]) -> list[str]:
    """The Services that hold a node port which the range leaves out."""
    low, high = map(int, range_text.split("-"))
    found = []
    for service in services:
        held = [entry.get("nodePort") for entry in dig(service, "spec", "ports", default=[])]
        held.append(dig(service, "spec", "healthCheckNodePort"))
        name = "{namespace}/{name}".format(**service["metadata"])
        found += [f"{name} ({number})" for number in held if number and not low <= number <= high]
    return found
