"""Plans for backup, certificates, reboot, verification and removal. They take the cluster as it is.

Each adds to the `earlier` plan of its play, which a later role may still need.
"""

from __future__ import annotations

from dataclasses import replace

from ...module_utils._model.base.errors import PREFIX, RESET, SITE, UPGRADE, PortsideError, about
from ...module_utils._model.base.values import Json
from ...module_utils._model.control_plane import quorum
from ...module_utils._model.health import health
from ...module_utils._model.health.facts import Facts
from ...module_utils._model.releases import upgrades
from ..inventory.inventory import Inventory
from ..inventory.problems import Problems, first_few
from . import membership
from .desired_state import DesiredState


def plan(inventory: Inventory, facts: Facts, in_play: list[str], earlier: DesiredState) -> DesiredState:
    """The plan for a backup or a renewal of certificates: the cluster's members and the acting control plane."""
    roster = membership.roster_of_built_cluster(inventory, facts, in_play)
    _refuse_other_clusters(facts, roster.members, roster.acting)
    first = facts[roster.acting]
    members = [host for host in in_play if facts[host]["role"] and membership.is_same_cluster(facts[host], first)]
    return replace(
        earlier,
        warnings=[],
        control_plane=roster.acting,
        control_planes=[host for host in roster.members if host in in_play],
        members=members,
        signed_kubelets=membership.signed_kubelets(facts, members),
    )


def plan_reboot(inventory: Inventory, facts: Facts, in_play: list[str], earlier: DesiredState) -> DesiredState:
    """The plan for reboot.yml. Workers go one at a time, unless the user has set `serial`."""
    found, problems = plan(inventory, facts, in_play, earlier), Problems()
    for host in found.members:
        if inventory.routes[host][3].rpartition(".")[2] == "local":
            problems.add("it is the controller, which cannot wait for its own reboot. Leave it out with --limit.", host)
        if facts[host]["upgrading_to"] or facts[host]["is_interrupted"] or facts[host]["role"] == "initialising":
            problems.add(
                f"a change was interrupted on it. Run {UPGRADE if facts[host]['upgrading_to'] else SITE}.", host
            )
        problems.extend((*facts[host]["problems"], *facts[host]["disk_problems"]), host=host)
    problems.raise_any()
    for host in (host for host in in_play if host not in found.members):
        problems.warn("it is not a node of this cluster, and is not rebooted.", host)
    workers = [host for host in found.members if host not in found.control_planes]
    at_once = upgrades.batch_size(len(workers), inventory.cluster["serial"]) if "serial" in inventory.given else 1
    return replace(found, warnings=problems.warnings.lines(), workers=workers, rebooted_at_once=at_once)


def plan_verification(inventory: Inventory, facts: Facts, in_play: list[str], earlier: DesiredState) -> DesiredState:
    """The plan for verify.yml, with the `findings` that the hosts' facts and the inventory already show."""
    found, problems = plan(inventory, facts, in_play, earlier), Problems()
    acting = found.control_plane
    membership.warn_of_unlisted_nodes(inventory, facts, facts[acting], problems)
    for host in in_play:
        own = facts[host]
        if host not in found.members:
            problems.warn(f"it is not a node of this cluster. {SITE} joins a blank host.", host)
            continue
        problems.extend((*own["problems"], *(own["disk_problems"] or own["lost_data"])), host=host)
        if own["role"] != "worker":  # a control plane checks its own certificates
            continue
        for each in own["expiring"]:
            if each["days_left"] < 0:
                problems.add(health.expiry_sentence(each), host)
            elif each["name"] != "kubelet.conf":  # the kubelet renews this one, however short its life
                problems.warn(health.expiry_sentence(each), host)
    unasked = [host for host in inventory.hosts if host not in in_play]
    not_checked = [f"the hosts that this run does not reach: {first_few(unasked)}"] if unasked else []
    return replace(
        found,
        warnings=problems.warnings.lines(),
        traffic=facts[acting]["traffic"],
        # Where --limit leaves the control planes out, one is asked all the same.
        readers={host: host for host in found.control_planes} or {in_play[0]: acting},
        findings={"problems": problems.lines(), "not_checked": not_checked},
    )


def _refuse_other_clusters(facts: Facts, hosts: list[str], acting: str) -> None:
    """Refuse those of the hosts that belong to another cluster than the acting control plane."""
    problems = Problems()
    for host in hosts:
        if not membership.is_same_cluster(facts[host], facts[acting]):
            problems.add(
                f"it belongs to a cluster that {acting} does not run: {membership.cluster_of(facts[host])}, "
                f"and not {membership.cluster_of(facts[acting])}. Correct the inventory.",
                host,
            )
    problems.raise_any()


def plan_removal(inventory: Inventory, facts: Facts, in_play: list[str], earlier: DesiredState) -> DesiredState:
    """The plan for remove_node.yml. Refuses a removal that would cost etcd its quorum."""
    asked = inventory.cluster["remove_nodes"]
    if not asked:
        raise PortsideError(f"Name the nodes to remove, as with -e {PREFIX}remove_nodes=w1,w2.")
    seen: list[Json] = next((own["nodes"] for own in facts.values() if own["nodes"]), [])
    names = {host: membership.node_name(inventory, facts, host, seen) for host in inventory.hosts}
    hosts = [host for host, name in names.items() if host in asked or name in map(str.lower, asked)]
    staying = {host: own for host, own in facts.items() if host not in hosts}
    if not any(own["role"] == "control_plane" for own in staying.values()):
        raise PortsideError(
            f"{PREFIX}remove_nodes: no control plane that answers would be left, and etcd would lose its quorum. "
            f"{RESET} removes a cluster."
        )
    found = plan(inventory, staying, [host for host in in_play if host in staying], earlier)
    nodes = list(dict.fromkeys(names.get(each, each.lower()) for each in asked))
    with about(f"{PREFIX}remove_nodes"):
        quorum.check_removal(facts[found.control_plane]["etcd_members"], nodes)
    answering = [host for host in hosts if host in facts]
    _refuse_other_clusters(facts, [host for host in answering if facts[host]["ca_cert_hash"]], found.control_plane)
    wiped = [host for host in hosts if host in in_play]
    kept = sorted(set(nodes) - {names[host] for host in wiped})
    return replace(
        found,
        warnings=[
            f"{name} is not reset, as this run does not reach it. Run portside.k8s.reset on it before it runs again."
            for name in kept
        ],
        hosts={host: own for host, own in found.hosts.items() if host not in hosts},
        removed_nodes=nodes,
        confirmed_nodes=[names[host] for host in answering],
        leaving=hosts,
    )
