"""Plans for what works on the cluster as it is, whatever else the inventory would change."""

from __future__ import annotations

from ..module_utils._model import quorum
from ..module_utils._model.errors import PortsideError, about
from ..module_utils._model.values import Json
from . import membership, settings
from .inventory import Inventory
from .membership import Facts
from .problems import Problems
from .settings import PREFIX


def plan(inventory: Inventory, facts: Facts, in_play: list[str]) -> Json:
    roster = membership.roster(inventory, facts, in_play)
    membership.require_cluster(roster)
    own_ca, problems = facts[roster.acting]["ca_cert_hash"], Problems()
    for host in (host for host in roster.members if facts[host]["ca_cert_hash"] != own_ca):
        problems.add(f"it belongs to a cluster that {roster.acting} does not run. Correct the inventory.", host)
    problems.raise_any()
    return {
        "cluster": settings.shown(inventory.cluster),
        "control_plane": roster.acting,
        "control_planes": [host for host in roster.members if host in in_play],
        "members": [host for host in in_play if facts[host]["role"] and facts[host]["ca_cert_hash"] == own_ca],
    }


def plan_removal(inventory: Inventory, facts: Facts, in_play: list[str]) -> Json:
    asked = inventory.cluster["remove_nodes"]
    if not asked:
        raise PortsideError(f"Name the nodes to remove, as with -e {PREFIX}remove_nodes=w1,w2.")
    seen: list[Json] = next((own["nodes"] for own in facts.values() if own["nodes"]), [])
    names = {host: _node_name(inventory, facts, host, seen) for host in inventory.hosts}
    hosts = [host for host, name in names.items() if host in asked or name in map(str.lower, asked)]
    staying = {host: own for host, own in facts.items() if host not in hosts}
    if not any(own["role"] == "control_plane" for own in staying.values()):
        raise PortsideError(
            f"{PREFIX}remove_nodes: no control plane that answers would be left, and etcd would lose its quorum. "
            "reset.yml removes a cluster."
        )
    found = plan(inventory, staying, [host for host in in_play if host in staying])
    first = facts[found["control_plane"]]
    nodes = list(dict.fromkeys(names.get(each, each.lower()) for each in asked))
    with about(f"{PREFIX}remove_nodes"):
        quorum.check_removal(first["etcd_members"], nodes)
    for host in (
        host for host in hosts if host in facts and facts[host]["ca_cert_hash"] not in (None, first["ca_cert_hash"])
    ):
        raise PortsideError(f"{host} belongs to another cluster, so nothing was removed. Correct the inventory.")
    wiped = [host for host in hosts if host in in_play]
    kept = sorted(set(nodes) - {names[host] for host in wiped})
    return {
        **found,
        "warnings": [
            f"{name} is not reset, as this run does not reach it. Run reset.yml on it before it runs again."
            for name in kept
        ],
        "removed": nodes,
        "known": [names[host] for host in hosts if host in facts],
        "leaving": hosts,
    }


def _node_name(inventory: Inventory, facts: Facts, host: str, nodes: list[Json]) -> str:
    """A dead host cannot say it, but the cluster may know its address."""
    if host in facts and facts[host]["name"]:
        return str(facts[host]["name"])
    own = inventory.hosts[host]
    places = {*(own["node_address"] or "").split(","), inventory.routes.get(host, ("",))[0]}
    return str(
        own["node_name"] or next((node["name"] for node in nodes if places & set(node["addresses"])), host.lower())
    )
