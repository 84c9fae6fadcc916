"""Which hosts belong to the cluster, and through which control plane a run acts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ...module_utils._model.base.errors import (
    ADOPT,
    CONFIRM,
    RESTORE,
    SITE,
    PortsideError,
    command,
    remove_node_command,
)
from ...module_utils._model.base.values import Json
from ...module_utils._model.control_plane import quorum
from ...module_utils._model.health.facts import Facts, NodeFacts
from ...module_utils._model.kubeadm.kubeadm_config import fixed_path
from ..inventory.inventory import Inventory
from ..inventory.problems import Problems, first_few


@dataclass(frozen=True)
class Roster:
    """The inventory's control planes, by what they have answered."""

    # The control plane that stands for the cluster, or that will build it.
    acting: str
    # The control planes that answer and belong to a cluster. The oldest is first, whatever the inventory's order.
    members: list[str]
    # The control planes that do not answer.
    unreachable: list[str]
    # Those, and the members that --limit leaves out.
    absent: list[str]

    @property
    def is_built(self) -> bool:
        return bool(self.members)


def roster(inventory: Inventory, facts: Facts, in_play: list[str]) -> Roster:
    """Sort the control planes, and choose the acting one. `facts` has every host that has answered."""
    planes = [host for host in inventory.control_planes if host in facts]
    if not planes:
        raise PortsideError(
            f"No control plane answers: {first_few(inventory.control_planes)}. Bring one back. If all are lost, "
            f"put blank machines in their place and run {RESTORE}."
        )
    members = sorted(
        (host for host in planes if facts[host]["role"] == "control_plane"),
        key=lambda host: (facts[host]["member_since"] or 0, host),
    )
    if members:
        acting = min(members, key=lambda host: (not facts[host]["answers"], host not in in_play))
    else:
        acting = min(planes, key=lambda host: (facts[host]["role"] != "initialising", host not in in_play))
    unreachable = [host for host in inventory.control_planes if host not in facts]
    return Roster(acting, members, unreachable, [*unreachable, *(host for host in members if host not in in_play)])


def roster_of_built_cluster(inventory: Inventory, facts: Facts, in_play: list[str]) -> Roster:
    """Like `roster`, but it refuses hosts that run no cluster."""
    if not (found := roster(inventory, facts, in_play)).is_built:
        raise PortsideError(
            f"No control plane that answers runs a cluster. {SITE} builds one, and {RESTORE} brings one back."
        )
    return found


def check(inventory: Inventory, facts: Facts, in_play: list[str], found: Roster, problems: Problems) -> None:
    """Refuse hosts whose role or cluster is not the one that the inventory gives them."""
    name, first = found.acting, facts[found.acting]
    if not found.is_built and name not in in_play:
        problems.add("the cluster is not built yet, and --limit leaves its control plane out. Include it.", name)
    for host in inventory.hosts:
        if host not in facts and not found.is_built:
            problems.add(
                "it does not answer, so it may belong to a cluster. A new one is built only when all hosts do.", host
            )
    for host, own in facts.items():
        is_listed = host in inventory.control_planes
        if own["role"] == "worker" and is_listed:
            problems.add(
                "it is a worker of a cluster, and cannot become a control plane. "
                f"Run {remove_node_command(host)} first.",
                host,
            )
        elif own["role"] not in (None, "worker") and not is_listed:
            problems.add(
                f"it is a control plane, but listed among the workers. It runs {cluster_of(own)}. "
                f"Move it. To make it a worker, run {remove_node_command(host)} first.",
                host,
            )
        elif own["role"] == "initialising" and host != name:
            problems.add(
                f"it has begun to build a cluster of its own, beside that of {name}. {_how_to_reset(host)}", host
            )
        elif own["role"] is None and own["ca_cert_hash"] and own["is_joining"] and not found.is_built:
            problems.add(f"it has begun to join a cluster that no control plane here runs. {_how_to_reset(host)}", host)
        elif own["ca_cert_hash"] and not is_same_cluster(own, first):
            fix = "Correct the inventory, or run portside.k8s.remove_node for it with its own cluster's inventory."
            fix += "" if found.is_built else f" If its control planes are lost, run {RESTORE}."
            problems.add(f"it belongs to a cluster that {name} does not run: {cluster_of(own)}. {fix}", host)


def check_ours(facts: Facts, found: Roster, problems: Problems) -> None:
    """Refuse a cluster that we have neither built nor taken over."""
    for host in (host for host in found.members if facts[host]["fixed"] is None):
        problems.add(
            f"it runs a cluster that this collection did not build. To take it over, start with {ADOPT}, "
            "which changes no host. docs/adopting.md has the steps.",
            host,
        )


def is_same_cluster(one: Mapping[str, object], other: Mapping[str, object]) -> bool:
    """Whether two hosts' facts, or backups' descriptions, are of one cluster.

    Clusters that share a CA differ in their IDs. A node that has joined without the ID is known by its CA alone.
    """
    ids = {each.get("cluster_id") for each in (one, other)} - {None}
    return one["ca_cert_hash"] == other["ca_cert_hash"] and len(ids) < 2


def cluster_of(own: NodeFacts) -> str:
    """Name the host's cluster, for a message."""
    return cluster_called((own["fixed"] or {}).get(fixed_path("cluster_name")), own["endpoint"], own)


def cluster_called(name: str | None, endpoint: str | None, known: Mapping[str, object]) -> str:
    """Name a cluster, for a message. Its name is often the default, so the CA and the ID in `known` are given too."""
    authority = str(known["ca_cert_hash"] or "unknown").removeprefix("sha256:")[:8]
    authority += f", ID {known['cluster_id']}" if known.get("cluster_id") else ""
    return f"the cluster {f'{name} ' if name else ''}at {endpoint or 'an unknown address'} (CA {authority})"


def _how_to_reset(host: str) -> str:
    return f"Run {command('reset', f'--limit {host} -e portside_also_reset={host}', CONFIRM)}."


def node_name(inventory: Inventory, facts: Facts, host: str, nodes: list[Json]) -> str:
    """The host's node name. For one that does not answer: its setting, else the Node at its address."""
    if name := host in facts and (facts[host].get("registered_name") or facts[host]["name"]):
        return str(name)
    known = inventory.addresses_of(host)
    at_its_address = (node["name"] for node in nodes if known & set(node["addresses"]))
    return str(inventory.hosts[host]["node_name"] or next(at_its_address, host.lower()))


def signed_kubelets(facts: Facts, hosts: list[str]) -> dict[str, list[str]]:
    """The addresses of each of these nodes whose kubelet has the cluster sign its serving certificate."""
    return {
        own["name"]: own["addresses"]
        for own in map(facts.__getitem__, hosts)
        if own.get("has_signed_kubelet") and own["name"]
    }


def warn_of_unlisted_nodes(inventory: Inventory, facts: Facts, first: NodeFacts, problems: Problems) -> None:
    """Warn of Nodes that the inventory lacks, unless one of them may be a host that was not asked."""
    registered = {node["name"] for node in first["nodes"]}
    unasked = [host for host in inventory.hosts if host not in facts]
    names = {host: node_name(inventory, facts, host, first["nodes"]) for host in inventory.hosts}
    unlisted = sorted(registered - set(names.values()))
    if unlisted and all(names[host] in registered for host in unasked):
        problems.warn(
            f"The cluster has the Node {first_few(unlisted)}, which the inventory does not. Put it back there, or run "
            f"{remove_node_command(','.join(unlisted))}."
        )


def stale_nodes(facts: Facts, joining: list[str], first: NodeFacts) -> list[str]:
    """The Nodes and etcd members of machines that the joining hosts replace. They would block the join."""
    found = []
    for own in (facts[host] for host in joining if not facts[host]["is_joining"]):
        found += [
            quorum.label(member)
            for member in first["etcd_members"]
            if not member["is_healthy"] and (member["name"] == own["name"] or member["address"] in own["all_addresses"])
        ]
        found += [node["name"] for node in first["ready_nodes"] if node["name"] == own["name"]]
    return sorted(set(found))


def dead_members(facts: Facts, joining: list[str], found: Roster, problems: Problems) -> list[str]:
    """The dead etcd members to remove before a control plane joins, as etcd takes none while one is down.

    A dead member that may still be in the inventory is a problem instead.
    """
    first = facts[found.acting]
    replaced = stale_nodes(facts, joining, first)
    owners = {address: host for host, own in facts.items() for address in own["all_addresses"]}
    dead = []
    for member in first["etcd_members"]:
        name, owner = quorum.label(member), owners.get(member["address"])
        if not joining or member["is_healthy"] or name in replaced or owner in joining:
            continue
        if owner or found.unreachable:
            problems.add(
                f"{first_few(joining)} cannot join while the etcd member {name} is down. "
                f"Repair it, or run {remove_node_command(name)}."
            )
        else:
            problems.warn(
                f"{name} is dead and not in the inventory, so its etcd member goes. "
                f"{remove_node_command(name)} does the rest."
            )
            dead.append(name)
    with problems.catching(f"{first_few(joining)} cannot join: "):
        quorum.check_removal(first["etcd_members"], [*replaced, *dead])
    return dead
