"""Read the whole inventory into settings. What cannot be read becomes a problem, and the reading goes on."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ...module_utils._model.base import addresses
from ...module_utils._model.base.errors import PREFIX, PortsideError
from ...module_utils._model.base.values import Json
from ...module_utils._model.ports import ports
from ...module_utils._model.releases import versions
from . import layout, local_files, manifests, settings
from .checks import kubespray
from .checks.outsiders import NodeVariables
from .problems import Problems
from .reading import repeats
from .reading.reader import VERSION, Reader
from .settings import SETTINGS

_PER_HOST = [name for name, setting in SETTINGS.items() if setting.per_host]


@dataclass(frozen=True)
class Inventory:
    """The parsed settings: `cluster` has the cluster-wide ones, and `hosts` each node's own."""

    control_planes: list[str]
    cluster: Json
    hosts: dict[str, Json]
    # The cluster-wide settings that the user gave, as against defaults.
    given: set[str]
    ssh_ports: set[int]
    # For every host, nodes or not: the name or address that Ansible connects to, then its port, user and so on.
    routes: dict[str, tuple[str, ...]]
    # For `manifests` and `cni_manifests`: their entries, with each file replaced by its objects.
    objects: dict[str, list[Json]]
    problems: Problems

    @property
    def control_plane(self) -> str:
        return self.control_planes[0]

    @property
    def may_be_adopted(self) -> bool:
        """Whether the pod network and containerd are the user's, as in a cluster whose networks others have chosen."""
        return (self.cluster["cni"], self.hosts[self.control_plane]["containerd"]) == ("none", "existing")

    def addresses_of(self, host: str) -> set[str]:
        """What the inventory knows a node by: its ansible_host, and the addresses or CIDRs of its node_address."""
        return {self.routes[host][0], *addresses.by_family(self.hosts[host]["node_address"]).values()}

    def without(self, removed: Collection[str]) -> Inventory:
        hosts = {host: own for host, own in self.hosts.items() if host not in removed}
        return replace(self, hosts=hosts, control_planes=[host for host in self.control_planes if host in hosts])


def read(groups: layout.Groups, variables_of: Callable[[str], Json], reader: Reader, problems: Problems) -> Inventory:
    """Parse every node's variables. `problems` collects the mistakes, and the caller raises them."""
    layout.check_groups(groups, problems)
    # Without a control plane there is no telling which hosts were meant.
    names = layout.nodes(groups) if groups.get(layout.CONTROL_PLANE) else groups["all"]
    if not names:
        problems.raise_any()
    parsed, unread, routes = {}, {}, {}
    of_nodes = NodeVariables()
    for host in names:
        available = variables_of(host)
        layout.check_names(available, host, problems)
        kubespray.check(available, host, problems)
        of_nodes.add(available)
        parsed[host], unread[host] = reader.settings(host, available, problems)
        routes[host] = reader.route(host, available)
    problems.extend(repeats.in_sources(reader.used_sources, reader.sources))
    for host in sorted(set(groups["all"]) - set(names)):
        of_nodes.check_outsider(available := variables_of(host), host, problems)
        routes[host] = reader.route(host, available)
    cluster = {name: _cluster_value(name, parsed, unread, problems) for name in SETTINGS if name not in _PER_HOST}
    objects = _read_files(cluster, variables_of(names[0]), problems)
    for host, settings_of_host in unread.items():
        for name in settings_of_host:
            problems.unread(name, host if name in _PER_HOST else None)
    cluster[VERSION] = cluster[VERSION] or f"{max(versions.PAUSE)}.0"
    ssh_ports = set()
    for written in {route[1] for route in map(routes.__getitem__, names)}:
        with suppress(PortsideError):
            ssh_ports.add(ports.port(written))
    hosts = {host: {name: parsed[host][name] for name in _PER_HOST} for host in names}
    planes = groups.get(layout.CONTROL_PLANE) or names[:1]
    return Inventory(planes, cluster, hosts, reader.given, ssh_ports, routes, objects, problems)


def _cluster_value(name: str, parsed: dict[str, Json], unread: dict[str, set[str]], problems: Problems) -> Any:
    """The value of a cluster-wide setting. It is a problem if the hosts disagree."""
    readable = [host for host in parsed if name not in unread[host]] or [next(iter(parsed))]
    value = parsed[readable[0]][name]
    if others := [host for host in readable if parsed[host][name] is not value and parsed[host][name] != value]:
        both = [json.dumps(settings.shown({name: each})[name]) for each in (value, parsed[others[0]][name])]
        shown = ", as {} against {}".format(*both) if both[0] != both[1] and len("".join(both)) < 200 else ""
        own = f" A pool's own fields belong in {PREFIX}node_{name}." if name == "kubelet_config" else ""
        problems.add(
            f"{PREFIX}{name} differs between {readable[0]} and {problems.place(others)}{shown}. "
            f"Set it once, for the group all, and with no variable that differs between hosts.{own}"
        )
    return value


def _read_files(cluster: Json, available: Json, problems: Problems) -> dict[str, list[Json]]:
    """Make the paths in the settings absolute, and read the files that they name. Returns the manifests' objects."""
    objects: dict[str, list[Json]] = {"cni_manifests": [], "manifests": []}
    folder = Path(available.get("inventory_dir") or ".")
    cluster["artifacts_dir"] = str((folder / local_files.expanded(cluster["artifacts_dir"])).absolute())
    with problems.catching(f"{PREFIX}artifacts_dir: "):
        local_files.check_folder(Path(cluster["artifacts_dir"]))
    for name in objects:
        with problems.catching(f"{PREFIX}{name}: "):
            cluster[name] = manifests.located(cluster[name], available)
            problems.extend(warnings=(f"{PREFIX}{name}: {each}" for each in manifests.left_out(cluster[name])))
            objects[name] = manifests.with_objects(cluster[name])
    with problems.catching(f"{PREFIX}control_plane_files: "):
        find = partial(local_files.locate, variables=available)
        cluster["control_plane_files"] = local_files.with_content(cluster["control_plane_files"], find)
    return objects
