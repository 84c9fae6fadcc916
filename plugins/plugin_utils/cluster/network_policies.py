"""Decide whether this run has NetworkPolicies enforced, and refuse those that it would create in vain."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ...module_utils._addons.kube_network_policies import enforcement
from ...module_utils._addons.kube_network_policies.description import NETWORK_POLICIES
from ...module_utils._addons.kube_network_policies.enforcement import SETTING
from ...module_utils._model.base.errors import PREFIX, as_variables
from ...module_utils._model.base.values import Json
from ...module_utils._model.health.facts import Facts, Machine, NodeFacts
from ...module_utils._model.kube import objects
from ...module_utils._model.node import host_rules
from ..inventory import manifests
from ..inventory.inventory import Inventory
from ..inventory.problems import Problems, first_few


def decided(inventory: Inventory, facts: Facts, problems: Problems) -> Inventory:
    """The inventory with the setting true where the add-on is to run. Left unset, it neither comes nor goes."""
    cluster, first = inventory.cluster, facts[inventory.control_plane]
    given = cluster["network_policies"]
    if given is False or cluster["cni"] not in enforcement.NETWORKS:
        return inventory
    running, items = _running(first), manifests.known_objects(inventory.objects["manifests"])
    theirs = [*running.get("enforcers", []), *enforcement.enforcers(items)]
    obstacles = kernel_problems({host: own["machine"] for host, own in facts.items()})
    is_default = cluster["cni"] == "flannel" and _is_new(first) and not theirs

    if not (given or running.get("is_on") or (is_default and not obstacles)):
        if is_default:
            problems.warn(
                f"NetworkPolicies will have no effect, as {first_few(list(obstacles))} cannot load the kernel module "
                f"{NETWORK_POLICIES.kernel_modules[0]}. To accept that, set {SETTING}: false."
            )
        if "policies" in running and not theirs and (new := _new_policies(items, running["policies"])):
            problems.add(f"{PREFIX}manifests: {enforcement.refusal(new, cluster['cni'])}")
        elif running.get("policies") and not theirs:
            problems.warn(enforcement.warning(running["policies"], cluster["cni"]))
        return inventory

    problems.extend(map(enforcement.second_enforcer, objects.distinct(theirs)))
    for host, sentence in obstacles.items():
        # A member whose kernel has lost the module must not hold up a run that may repair it.
        is_old = running.get("is_on") and facts[host]["role"] in ("worker", "control_plane")
        (problems.warn if is_old else problems.add)(sentence, host)
    if given and running.get("is_on") is False and (unseen := sorted(set(inventory.hosts) - set(facts))):
        problems.add(
            f"{SETTING} needs the kernel of every node checked first. Include {first_few(unseen)} in this run."
        )
    return replace(inventory, cluster={**cluster, "network_policies": True})


@as_variables()
def kernel_problems(machines: Mapping[str, Machine]) -> dict[str, str]:
    """Each host whose kernel cannot run the add-on, with why."""
    return {
        host: sentence
        for host, machine in machines.items()
        for sentence in host_rules.add_on_modules(machine, NETWORK_POLICIES)
    }


def lists_enforcer(inventory: Inventory) -> bool:
    return bool(enforcement.enforcers(manifests.known_objects(inventory.objects["manifests"])))


def _running(first: NodeFacts) -> Json:
    """What the cluster has of the fact `network_policies`. Empty for one that is down, or still in its backup."""
    if (reported := first.get("network_policies")) is not None:
        return reported
    is_unbuilt = first["role"] == "initialising" or not (first["role"] or first["ca_cert_hash"])
    return {"is_on": False, "enforcers": [], "policies": []} if is_unbuilt else {}


def _is_new(first: NodeFacts) -> bool:
    """Whether the cluster has never had a pod network, and so has no traffic that a policy could cut."""
    return "policies" in _running(first) and not (first["cluster_cni"] or (first["role"] and first["cni_file"]))


def _new_policies(items: list[Json], existing: list[Json]) -> list[Json]:
    wanted = objects.distinct(objects.in_namespace(item, "default", ()) for item in enforcement.policies(items))
    return [item for item, twin in zip(wanted, objects.pair(wanted, existing)) if twin is None]
