"""Report the effective settings, with their secrets masked."""

from __future__ import annotations

import json

from ...module_utils._model.base import addresses
from ...module_utils._model.base.errors import PREFIX
from ...module_utils._model.base.values import Json
from ...module_utils._model.proxy import no_proxy
from . import effective, settings
from .inventory import Inventory
from .problems import Findings

_ANY_HOST = {"node_name": None, "node_address": None}


def complete(inventory: Inventory) -> Json:
    """Every setting of the cluster and of each host, for portside_validate_output."""
    cluster = _cluster(inventory)
    hosts = {host: _host_settings(cluster, own, own) for host, own in inventory.hosts.items()}
    return {"cluster": settings.shown(cluster), "hosts": hosts}


def summary(inventory: Inventory) -> Json:
    """The settings for the support bundle.

    What all hosts share stands once, and no_proxy is without each host's own name and address.
    """
    cluster, shared = _cluster(inventory), _shared(inventory)
    varying = [name for name in inventory.hosts[inventory.control_plane] if name not in shared]
    hosts = {
        host: _host_settings(
            cluster, {name: own[name] for name in varying if own[name] or name == "no_proxy"}, _ANY_HOST
        )
        for host, own in inventory.hosts.items()
    }
    return {
        "cluster": settings.shown(cluster),
        "every_host": _host_settings(cluster, shared, _ANY_HOST),
        "hosts": hosts,
    }


def verdict(inventory: Inventory) -> str:
    """The text that ends validate.yml: the settings that differ from their defaults, and that all is valid."""
    found, shared = Findings(), _shared(inventory)
    for host, own in (("", {**shared, **inventory.cluster}), *inventory.hosts.items()):
        for name in (name for name in own if name in inventory.given and not (host and name in shared)):
            value, declared = own[name], settings.SETTINGS[name]
            if isinstance(declared.default, dict):
                value = {key: each for key, each in value.items() if declared.default.get(key) != each}
            if value not in (declared.default, {}):
                found.add(f"{PREFIX}{name}: {json.dumps(declared.shown(value), ensure_ascii=False)}", host)
    planes, warnings = len(inventory.control_planes), len(inventory.problems.warnings.lines())
    counts = f"control planes: {planes}, workers: {len(inventory.hosts) - planes}, warnings: {warnings}"
    lines = ("Settings that differ from the defaults:", *(f"  {line}" for line in found.lines()))
    return "\n".join([*lines, "", f"The inventory is valid ({counts}). No host was contacted."])


def _shared(inventory: Inventory) -> Json:
    """The per-host settings that are the same on every host."""
    first = inventory.hosts[inventory.control_plane]
    return {name: first[name] for name in first if all(own[name] == first[name] for own in inventory.hosts.values())}


def _cluster(inventory: Inventory) -> Json:
    """The cluster-wide settings, with the default endpoint where the inventory alone decides it."""
    cluster = dict(inventory.cluster)
    primary = next(iter(addresses.by_family(cluster["service_cidr"])))
    own = addresses.by_family(inventory.hosts[inventory.control_plane]["node_address"]).get(primary, "")
    address = cluster["control_plane_vip"] or own
    if not cluster["control_plane_endpoint"] and addresses.as_address(address):
        cluster["control_plane_endpoint"] = addresses.join_host_port(address, addresses.API_PORT)
    return cluster


def _host_settings(cluster: Json, own: Json, identity: Json) -> Json:
    """A host's settings, with the cluster's entries added to no_proxy. `identity` has its name and address."""
    if "no_proxy" not in own:
        return settings.shown(own)
    needed = effective.cluster_no_proxy(cluster, identity, cluster["node_cidrs"])
    return {**settings.shown(own), "no_proxy": no_proxy.combine(own["no_proxy"], needed)}
