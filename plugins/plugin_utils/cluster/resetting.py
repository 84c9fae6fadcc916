"""Which hosts reset.yml may clear: those of the inventory's own cluster, and no other's."""

from __future__ import annotations

from pathlib import Path

from ...module_utils._model.base import addresses
from ...module_utils._model.base.errors import PREFIX
from ...module_utils._model.base.values import Json
from ...module_utils._model.health.facts import Facts, NodeFacts
from ..artifacts import artifact_files
from ..inventory import effective, settings
from ..inventory.inventory import Inventory
from ..inventory.problems import Problems
from . import membership
from .desired_state import DesiredState


def plan(inventory: Inventory, facts: Facts, in_play: list[str]) -> DesiredState:
    """The plan for a reset. Refuses hosts of another cluster, unless portside_also_reset names them."""
    problems, allowed = Problems(), inventory.cluster["also_reset"]
    for name in set(allowed) - set(inventory.hosts):
        problems.add(f"{PREFIX}also_reset names {name}, which is no host of control_plane or workers. Correct it.")
    recorded = artifact_files.description(Path(inventory.cluster["artifacts_dir"]))
    planes = [
        host
        for host in inventory.control_planes
        if host in facts and host not in allowed and facts[host]["role"] in ("control_plane", "initialising")
    ]
    own = [host for host in planes if not recorded or _is_on_record(facts[host], recorded)]
    for host in in_play:
        if host not in allowed and (reason := _why_not_ours(inventory, facts, host, own, recorded)):
            problems.add(
                f"it belongs to {membership.cluster_of(facts[host])}, and {reason}. Correct the inventory. "
                "To delete what is on this host all the same, run portside.k8s.backup "
                f"for its cluster if you may want that again, and add -e {PREFIX}also_reset={host}.",
                host,
            )
    problems.raise_any()

    nodes = [node for host in own[:1] for node in facts[host]["nodes"]]
    listed = {membership.node_name(inventory, facts, host, nodes) for host in inventory.control_planes}
    members = [member for host in own for member in facts[host]["etcd_members"]]
    has_others = any(each["is_healthy"] and each["name"] not in listed for each in members)
    return DesiredState(settings.shown(inventory.cluster), has_other_control_planes=has_others)


def _why_not_ours(inventory: Inventory, facts: Facts, host: str, own: list[str], recorded: Json) -> str | None:
    """Why the host is not of the inventory's cluster, as the end of a sentence. None if it may be cleared.

    `own` has the control planes that stand for that cluster, and `recorded` is cluster.json.
    """
    found, listed = facts[host], ", ".join(inventory.control_planes)
    if not found["is_prepared"] and (found["ca_cert_hash"] or found.get("has_run_kubeadm")):
        return "this collection did not make it a node"
    if not found["ca_cert_hash"]:
        return None
    if other := next((name for name in own if not membership.is_same_cluster(facts[name], found)), None):
        return f"{other} runs {membership.cluster_of(facts[other])}"
    if own:
        return None
    if found["role"] in ("control_plane", "initialising") and host not in inventory.control_planes:
        return f"is a control plane there, but a worker of {listed} in this inventory"
    endpoint = recorded.get("control_plane_endpoint")
    if _describes(recorded, inventory, facts) and found["endpoint"] == endpoint:
        return None
    # Its address on record is not enough, as a former worker may have joined another cluster.
    server = found["endpoint"] and addresses.split_host_port(found["endpoint"])[0]
    if (not server or server in _api_hosts(inventory, facts)) and (not recorded or _is_on_record(found, recorded)):
        return None
    if recorded and found["endpoint"] != endpoint:
        return f"the inventory's last run was on the cluster {recorded.get('cluster_name')} at {endpoint}"
    return f"the inventory's cluster is on {listed}"


def _describes(recorded: Json, inventory: Inventory, facts: Facts) -> bool:
    """Whether cluster.json has one of the inventory's control planes. If not, it may be another inventory's."""
    return any(
        host not in facts or set(recorded["nodes"][host].get("addresses", [])) & set(facts[host]["all_addresses"])
        for host in inventory.control_planes
        if host in recorded.get("nodes", {})
    )


def _is_on_record(own: NodeFacts, recorded: Json) -> bool:
    """Whether cluster.json describes this host's cluster. Another controller may have moved its endpoint since."""
    known = {address for node in recorded["nodes"].values() for address in node.get("addresses", [])}
    return bool(own["endpoint"] == recorded["control_plane_endpoint"] or known.intersection(own["all_addresses"]))


def _api_hosts(inventory: Inventory, facts: Facts) -> set[str]:
    """Every name and address by which a node of the inventory's cluster may know its API."""
    found = set(effective.api_hosts(inventory.cluster))
    for host in inventory.control_planes:
        found.update(inventory.addresses_of(host), facts[host]["all_addresses"] if host in facts else ())
    return found
