"""What upgrade.yml may do with these hosts, and in which order."""

from __future__ import annotations

from ...module_utils._addons import registry
from ...module_utils._model.base.errors import PREFIX, UPGRADE, as_variables, remove_node_command
from ...module_utils._model.base.values import Json, dig
from ...module_utils._model.health.facts import Facts, NodeFacts
from ...module_utils._model.kubeadm.kubeadm_config import CLUSTER
from ...module_utils._model.node import host_rules, setup_rules
from ...module_utils._model.releases import upgrades
from ..inventory.inventory import Inventory
from ..inventory.problems import Problems, first_few
from . import membership
from .desired_state import Upgrade
from .membership import Roster

_VERSION = f"{PREFIX}kubernetes_version"


def check_finished(cluster: Json, facts: Facts, in_play: list[str], roster: Roster, problems: Problems) -> None:
    """For site.yml: refuse nodes whose upgrade was interrupted, or whose kubelet has another version.

    If a control plane itself has another version, the check of the fixed values has said so already.
    """
    wanted = cluster["kubernetes_version"]
    is_named = any(server_version(facts[host]) not in (None, wanted) for host in roster.members)
    for host in (host for host in in_play if facts[host]["role"] in ("worker", "control_plane")):
        own = facts[host]
        if own["upgrading_to"]:
            problems.add(f"its upgrade to {own['upgrading_to']} was interrupted. Run {UPGRADE} to finish it.", host)
        elif own["kubelet_version"] not in (None, wanted) and not is_named:
            problems.add(f"it runs {own['kubelet_version']}, and {_VERSION} is {wanted}. Run {UPGRADE}.", host)


def server_version(own: NodeFacts) -> str | None:
    """The Kubernetes version in a control plane's ClusterConfiguration."""
    version: str = (own["fixed"] or {}).get(f"{CLUSTER}.kubernetesVersion", "")
    return version.removeprefix("v") or None


@as_variables()
def plan(inventory: Inventory, facts: Facts, in_play: list[str]) -> Upgrade:
    """The order of the upgrade. Refuses one that would break the version skew, or that lacks a control plane."""
    roster, problems = membership.roster_of_built_cluster(inventory, facts, in_play), Problems()
    cluster, target = inventory.cluster, inventory.cluster["kubernetes_version"]
    servers = {host: server_version(facts[host]) or target for host in roster.members}
    nodes = facts[roster.acting]["nodes"]
    kubelets = {node["name"]: node["version"] for node in nodes if node["version"]}
    problems.extend(f"{_VERSION}: {problem}" for problem in upgrades.skew_problems(target, servers, kubelets))

    members = [host for host in in_play if facts[host]["role"] in ("worker", "control_plane")]
    workers = [host for host in members if host not in roster.members]
    seen = {facts[host]["name"] for host in roster.members}
    unlisted = [node["name"] for node in nodes if node["is_control_plane"] and node["name"] not in seen]
    if missing := roster.unreachable or unlisted:
        problems.add(
            f"An upgrade needs every control plane. "
            f"Bring {first_few(missing)} back, or run {remove_node_command(missing[0])}."
        )
    behind = [host for host, version in servers.items() if version != target and host not in in_play]
    if behind and workers:
        problems.add(
            f"No kubelet may be newer than an API server, and --limit leaves out {first_few(behind)}. Include it."
        )
    for host in members:
        problems.extend(host_rules.cgroup_version(facts[host]["machine"], target), host=host)
        problems.extend(setup_rules.cannot_run(facts[host]["setup"], setup_rules.STATE), host=host)
    problems.raise_any()

    # One that was interrupted may be down or cordoned, so it goes first.
    planes, workers = (
        sorted((host for host in hosts if host in in_play), key=lambda host: not facts[host]["upgrading_to"])
        for hosts in (roster.members, workers)
    )
    # Halfway, a backup would hold neither version.
    is_halfway = len(set(servers.values())) > 1 or any(facts[host]["upgrading_to"] for host in roster.members)
    return {
        "control_planes": planes,
        "workers": workers,
        "add_on_modules": [each.module for each in registry.chosen(cluster) if not each.is_per_node],
        "needs_backup": not is_halfway and not dig(cluster["cluster_config"], "etcd", "external"),
    }
