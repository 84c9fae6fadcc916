"""Check the hosts' facts before any change. Most checks are for new hosts; on a member they only warn."""

from __future__ import annotations

import math
from collections import defaultdict
from contextlib import suppress

from ...module_utils._addons import registry
from ...module_utils._model.base import addresses
from ...module_utils._model.base.errors import PREFIX, PortsideError
from ...module_utils._model.base.values import Json, dig, merged
from ...module_utils._model.health.facts import Facts, NodeFacts
from ...module_utils._model.kube import objects
from ...module_utils._model.kubeadm import address_plan
from ...module_utils._model.node import host_rules, kernel_settings, pod_resolver, setup_rules
from ..inventory import manifests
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
    ports = _add_on_ports(inventory) if any(facts[host]["role"] is None for host in in_play) else {}
    for host in in_play:
        _check_kernel_settings(inventory.hosts[host], facts[host], problems, host)
        if facts[host]["role"] is None:
            _check_machine(inventory, host, facts[host], ports, problems)
        _check_connections(inventory, facts, in_play, host, problems)
    _check_clones(facts, problems)
    _check_absent_nodes(facts, facts[inventory.control_plane], problems)
    _check_clocks(inventory, facts, problems)


def _add_on_ports(inventory: Inventory) -> dict[str, str]:
    """The ports that the add-ons listen on, each with who does. A network of the user's has them in its manifests."""
    cluster, found = inventory.cluster, {}
    items = manifests.known_objects(inventory.objects["cni_manifests"])
    copies = []
    with suppress(PortsideError, AttributeError, TypeError):  # the API server names what is malformed
        found = {port: objects.label(item) for item in items for port in objects.host_ports(item)}
        networks = [(each, each.network) for each in registry.ADD_ONS.values() if each.network]
        copies = [each for each, network in networks if network.adapt_copy(items, cluster["pod_cidr"], [])]
    for each in (*registry.chosen(cluster), *copies):
        between = [port if protocol == "tcp" else f"{port}/udp" for protocol, port in each.ports_between_nodes if port]
        found.update(dict.fromkeys([*between, *map(str, each.health_ports)], each.title))
    return found


def _check_kernel_settings(given: Json, own: NodeFacts, problems: Problems, host: str) -> None:
    """Refuse the modules and sysctls that the kernel lacks, unless a package or a module may bring them."""
    if not given["packages"]:
        for name in given["kernel_modules"]:
            problems.extend(host_rules.module(own["machine"], name, f"{PREFIX}kernel_modules"), host=host)
    for name in own["setup"]["unusable_sysctls"]:
        if not (given["kernel_modules"] or name.startswith("net.bridge.") or kernel_settings.modules_for([name])):
            problems.add(
                f"{PREFIX}sysctls: its kernel has no {name} that can be set. "
                f"Correct the name, or add the module that has it to {PREFIX}kernel_modules.",
                host,
            )


def _check_machine(inventory: Inventory, host: str, own: NodeFacts, ports: dict[str, str], problems: Problems) -> None:
    """Check that a new host meets the requirements of its role."""
    cluster, given = inventory.cluster, inventory.hosts[host]
    has_pods = own["is_joining"] or own.get("was_member")
    needs = host_rules.Needs(
        cluster["kubernetes_version"],
        host in inventory.control_planes,
        registry.chosen(cluster),
        merged(cluster["kubelet_config"], given["node_kubelet_config"]),
        cluster["kube_proxy_config"],
        given["containerd_config"],
        has_etcd=not dig(cluster["cluster_config"], "etcd", "external"),
        has_kube_proxy=not (has_pods or dig(cluster["cluster_config"], "proxy", "disabled")),
        ports={} if has_pods else ports,
        runc=cluster["versions"]["runc"] if given["containerd"] == "upstream" else None,
        keeps_programs=given["containerd"] == "existing",
    )
    problems.extend(setup_rules.problems(own["setup"], needs, given["containerd"] != "upstream"), host=host)
    if own["resolves_only_on_loopback"] and pod_resolver.is_needed(needs.kubelet, cluster["corefile"]):
        problems.add(
            f"its only name server is on its loopback, where CoreDNS would ask itself and exit. Have that listen on "
            f"{own['address']} too, or set resolvConf in {PREFIX}kubelet_config to a file with other servers.",
            host,
        )
    if not own["is_joining"]:
        problems.extend(setup_rules.of_leftovers(own["leftovers"], needs, cluster["cni"]), host=host)
        if cluster["cni"] == "manifests":
            for path in own["leftovers"]["cni_files"]:
                problems.warn(f"it has {path}, and pods may be put on that network. Move it, unless it is meant.", host)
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
