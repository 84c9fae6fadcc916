"""Infer which inventory an artifacts folder belongs to, where it has no owner's record, as in release 0.1.0."""

from __future__ import annotations

import ipaddress
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from ...module_utils._host.lifecycle import backup_file
from ...module_utils._model.base import limits
from ...module_utils._model.base.addresses import as_address, by_family, within
from ..inventory import effective
from ..inventory.inventory import Inventory
from . import artifact_files
from .owner import Match

_PRIVATE = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"]
_LOOPBACK = ["127.0.0.0/8", "::1/128"]
_INVENTORY_SUFFIXES = ("", ".ini", ".yml", ".yaml", ".json", ".toml")
_GROUP = re.compile(r"\[control_plane[]:.]|\bcontrol_plane[\"']?:(?![\w!&])")


@dataclass(frozen=True)
class Cluster:
    """What the folder's files say of their cluster."""

    # The host of the API's address.
    endpoint: str
    # The addresses of each node.
    nodes: dict[str, list[str]]
    name: str | None = None


def read(folder: Path) -> Cluster | None:
    """The folder's cluster: from cluster.json, else admin.conf, else the last backup, which outlasts a reset."""
    if found := artifact_files.description(folder):
        with suppress(LookupError, TypeError, AttributeError):
            nodes = {host: node.get("addresses") or [node["address"]] for host, node in found["nodes"].items()}
            return Cluster(_host(found["control_plane_endpoint"]), nodes, found.get("cluster_name"))
    if server := artifact_files.kubeconfig_cluster(artifact_files.kubeconfig(folder)).get("server"):
        return Cluster(_host(server), {})
    for path in sorted(folder.glob(f"{artifact_files.BACKUPS}/*.tar.gz"), reverse=True):
        with suppress(OSError, LookupError, TypeError):
            backup = backup_file.described(path)
            nodes = {name: [] for name in backup["nodes"]}
            return Cluster(_host(backup["control_plane_endpoint"]), nodes, backup.get("cluster_name"))
    return None


def match(cluster: Cluster, folder: Path, inventory: Inventory, sources: list[Path]) -> Match:
    """How well the folder's cluster matches the inventory, whose files are `sources`."""
    places = {host: inventory.addresses_of(host) for host in inventory.hosts}
    planes = {place for host in inventory.control_planes for place in places[host]}
    endpoints = set(effective.api_hosts(inventory.cluster))
    is_local = cluster.endpoint == "localhost" or within(cluster.endpoint, _LOOPBACK)
    if cluster.endpoint in planes or (cluster.endpoint in endpoints and not is_local):
        return Match.CONTROL_PLANE
    addresses = {address for each in cluster.nodes.values() for address in each}
    shared = [host for host in places if places[host] & addresses]
    if any(places[host] & {*cluster.nodes.get(host, [])} for host in inventory.control_planes):
        return Match.MOST_HOSTS
    others = list(_other_inventories(sources))
    words = {word for text in others for word in re.findall(r"[\w.-]+", text) + re.findall(r"[\da-f:]{3,}", text)}
    is_claimed = words & {*addresses, cluster.endpoint} - {""}
    if 2 * len(shared) > max(len(places), len(cluster.nodes)):  # a copy of its inventory may still list its workers
        return Match.NOTHING if is_claimed else Match.MOST_HOSTS

    # Ansible may reach a host by a name, through NAT or on another interface, so other addresses prove little.
    named = [host for host in places if host in cluster.nodes]
    if cluster.nodes and set(named).isdisjoint(inventory.control_planes):
        return Match.NOTHING
    if cluster.name not in (None, inventory.cluster["cluster_name"]):
        return Match.NOTHING
    if not others and any(source.parent == folder.resolve().parent for source in sources):
        return Match.HOST_NAMES
    has_other_endpoint = endpoints and cluster.endpoint not in addresses
    has_other_addresses = any(
        _contradicts(place, cluster.nodes.get(host) or [cluster.endpoint])
        for host in named or inventory.control_planes
        for place in by_family(inventory.hosts[host]["node_address"]).values() or places[host]
    )
    return Match.NOTHING if is_claimed or has_other_endpoint or has_other_addresses else Match.HOST_NAMES


def _host(endpoint: object) -> str:
    """The host of a URL or of HOST:PORT."""
    with suppress(ValueError):
        return urlsplit(f"//{str(endpoint or '').removeprefix('https://')}").hostname or ""
    return ""


def _contradicts(place: str, addresses: list[str]) -> bool:
    """Whether a host with this address or network cannot be the node that has those."""
    known = list(filter(as_address, addresses))
    try:
        network = str(ipaddress.ip_network(place, strict=False))
    except ValueError:
        return False
    is_nat = not within(place, _PRIVATE) and "/" not in place and all(within(each, _PRIVATE) for each in known)
    return bool(known) and not is_nat and not any(within(each, [network]) for each in known)


def _other_inventories(sources: list[Path]) -> Iterator[str]:
    """The text of each inventory that lies beside this one."""
    for path in {path for source in sources for path in source.parent.glob("[!.]*")} - {*sources}:
        if path.suffix in _INVENTORY_SUFFIXES and os.path.isfile(path) and path.resolve() not in sources:
            with suppress(OSError), path.open(errors="replace") as file:
                if _GROUP.search(text := file.read(limits.MAX_BYTES)):
                    yield text
