"""Check the hosts' facts before any change. Most checks are for new hosts; on a member they only warn."""

from __future__ import annotations

import math
from collections import defaultdict

from ...module_utils._addons import registry
from ...module_utils._model.base import addresses
from ...module_utils._model.base.errors import PREFIX
from ...module_utils._model.base.values import dig
from ...module_utils._model.health.facts import Facts, NodeFacts
from ...module_utils._model.kubeadm import address_plan
from ...module_utils._model.node import host_rules
from ..inventory.inventory import Inventory
from ..inventory.problems import Problems, first_few

# kubeadm dates its certificates five minutes back, so a clock that is further behind takes them for invalid.
_FATAL_SKEW, _NOTABLE_SKEW = 300, 10
# Facts that were gathered with async.
_UNKNOWN_CLOCK = (-math.inf, math.inf)
_IDENTIFIERS = {
    "machine_id": ("/etc/machine-id", "Run `rm /etc/machine-id && systemd-machine-id-setup` on it, and reboot it."),
    "product_uuid": ("product UUID", "Give the virtual machine a new UUID."),
    "mac": ("MAC address", "Give its network adapter a new one."),
}


def check(inventory: Inventory, facts: Facts, in_play: list[str], problems: Problems) -> None:
    """Check each host's machine, connections, identity and clock."""
    for host, own in facts.items():
        problems.extend((*own["problems"], *(own.get("disk_problems") or own.get("lost_data", []))), host=host)
    for host in in_play:
        if facts[host]["role"] is None:
            _check_machine(inventory, host, facts[host], problems)
        _check_connections(inventory, facts, in_play, host, problems)
    _check_clones(facts, problems)
    _check_absent_nodes(facts, facts[inventory.control_plane], problems)
    _check_clocks(inventory, facts, problems)


def _check_machine(inventory: Inventory, host: str, own: NodeFacts, problems: Problems) -> None:
    """Check that a new host meets the requirements of its role."""
    cluster = inventory.cluster
    needs = host_rules.Needs(
        cluster["kubernetes_version"],
        host in inventory.control_planes,
        registry.chosen(cluster),
        cluster["kubelet_config"],
        cluster["kube_proxy_config"],
        inventory.hosts[host]["containerd_config"],
        has_etcd=not dig(cluster["cluster_config"], "etcd", "external"),
    )
    # The next join stops the kubelet that an interrupted one has left.
    busy = {port: name for port, name in own["listeners"].items() if not (own["is_joining"] and name == "kubelet")}
    problems.extend(host_rules.problems(own["machine"], busy, needs), host=host)
    for name, cidr in address_plan.named(cluster["pod_cidr"], cluster["service_cidr"]).items():
        for link, network in own["other_networks"]:
            if address_plan.overlaps(cidr, network):
                problems.warn(
                    f"{name} overlaps {network} on its {link}, which it may lose. Choose an unused one.", host
                )


def _check_connections(inventory: Inventory, facts: Facts, in_play: list[str], host: str, problems: Problems) -> None:
    """Report the peers that the host cannot reach, unless this run opens the firewall in between.

    Some are only warnings: a firewall may keep workers from each other's kubelets on purpose, and still pass their
    pods' traffic.
    """
    peers: dict[tuple[int, str, bool], list[str]] = defaultdict(list)
    for each in facts[host]["unreachable"]:
        machine, reason = dig(facts.get(each["name"]), "machine", default={}), each["reason"]
        if firewalls := machine.get("firewalls"):
            # The API server's port is open to everyone after our first run. The others follow the nodes' networks.
            was_opened = machine["is_firewall_opened"] and each["port"] == addresses.API_PORT
            if inventory.cluster["firewall"] == "ignore":
                reason += f' ({firewalls[0]} is active there, and {PREFIX}firewall is "ignore")'
            elif each["name"] in in_play and not was_opened:
                continue
        peers[each["port"], reason, each["is_needed"]].append(f"{each['name']} ({each['address']})")
    for (port, reason, is_needed), names in peers.items():
        (problems.add if is_needed else problems.warn)(
            f"it cannot reach {first_few(names)} on port {port}: {reason}. "
            f"Check the routes and firewalls between the nodes, and {PREFIX}node_address.",
            host,
        )


def _check_clones(facts: Facts, problems: Problems) -> None:
    """Report hosts that share a machine ID, a product UUID, or a MAC address in one network."""
    for key, (title, fix) in _IDENTIFIERS.items():
        owners: dict[tuple[str, str], str] = {}
        for host, own in sorted(facts.items(), key=lambda item: item[1]["role"] is None):
            value = own["mac"] if key == "mac" else dig(own["machine"], key)
            owner = owners.setdefault((value, own["network"] if key == "mac" else ""), host)
            if value and owner != host:
                report = problems.warn if own["role"] else problems.add
                report(f"its {title} {value} is also that of {owner}, so it is a clone, or the same host. {fix}", host)


def _check_absent_nodes(facts: Facts, first: NodeFacts, problems: Problems) -> None:
    """Refuse a new host with the name or machine ID of a running node that this run leaves out.

    A Node at the host's own address is no conflict: the host has been reinstalled.
    """
    seen = {own["name"] for own in facts.values() if own["role"]}
    others = [node for node in first["ready_nodes"] if node["name"] not in seen]
    by_key = {key: {node[key]: node for node in others} for key in ("name", "machine_id")}
    fixes = {"name": ("name", f"Set {PREFIX}node_name."), "machine_id": _IDENTIFIERS["machine_id"]}
    for host, own in facts.items():
        if own["role"]:
            continue
        for key, value in (("name", own["name"]), ("machine_id", own["machine"]["machine_id"])):
            node = by_key[key].get(value)
            if value and node and set(node["addresses"]).isdisjoint(own["all_addresses"]):
                title, fix = fixes[key]
                problems.add(f"its {title} {value} is also that of the running node {node['name']}. {fix}", host)


def _check_clocks(inventory: Inventory, facts: Facts, problems: Problems) -> None:
    """Compare each clock with the acting control plane's, and that one with the controller's.

    Each is known as the least and the most that it can be ahead of the controller's.
    """
    first = facts[inventory.control_plane].get("clock", _UNKNOWN_CLOCK)
    for host, own in facts.items():
        is_first = host == inventory.control_plane
        reference, (low, high) = ("the controller", (0, 0)) if is_first else (inventory.control_plane, first)
        least, most = own.get("clock", _UNKNOWN_CLOCK)
        ahead, behind = least - high, low - most
        if (skew := max(ahead, behind)) > (_FATAL_SKEW if is_first else _NOTABLE_SKEW):
            report = problems.add if skew > _FATAL_SKEW and not is_first and not own["role"] else problems.warn
            report(
                f"its clock is {round(skew)} s {'ahead of' if ahead > behind else 'behind'} that of {reference}, and "
                "certificates and tokens depend on the time. Synchronise both, as with systemd-timesyncd or chrony.",
                host,
            )
