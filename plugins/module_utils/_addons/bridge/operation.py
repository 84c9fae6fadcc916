"""This node's part of the bridge network: its CNI configuration, its routes and its packet rules."""

from __future__ import annotations

from functools import partial

from ..._host.system import commands, files, network, systemd
from ..._model.base import addresses, values
from ..._model.base.errors import PortsideError
from ..._model.base.units import CNI_FOLDER
from ..._model.base.values import Json, required
from ..._ops.plan import Options, Plan
from ..description import OLD_MTU
from . import configuration as bridge


def plan(options: Options) -> Plan:
    """Configure this node's bridge, with a route to each other node's pods."""
    cidrs = addresses.by_family(required(options, "pod_cidr", addresses.cluster_cidr))
    subnets = {address: subnet for node in options["nodes"] for address, subnet in _subnets(node, cidrs).items()}
    result = Plan()
    found = [next((each for each in network.interfaces(key) if each.address in subnets), None) for key in cidrs]
    own = [each for each in found if each]
    if not own and options["only_members"]:
        return result
    if not own:
        result.not_checked.append("the bridge network: this host has no pod subnet before it joins")
        result.change("configure the bridge network", _refuse_unjoined_host)
        return result

    local = [subnets.pop(each.address) for each in own]
    networks = [each.network for each in own]
    if distant := [address for address in subnets if not addresses.within(address, networks)]:
        raise PortsideError(f"the bridge network needs one subnet, and {distant[0]} is outside {', '.join(networks)}.")
    routes = dict(sorted((destination, address) for address, destination in subnets.items()))
    rules = [
        (commands.require(program), table, rule)
        for subnet in local
        for program, table, rule in bridge.rules(subnet, cidrs[addresses.family(subnet)])
    ]
    result.returns.update(pod_subnet=",".join(local), routes=routes)

    def is_in_effect() -> bool:
        return network.routes(bridge.ROUTE_PROTOCOL) == routes and all(network.has_rule(*rule) for rule in rules)

    def start() -> None:
        systemd.restart(bridge.UNIT)
        if not is_in_effect():
            raise PortsideError(f"{bridge.UNIT} ran, but its routes or rules are not in place.")

    unit = bridge.unit(routes, rules, commands.require("ip"))
    unit_changed = result.file(systemd.UNITS / bridge.UNIT, unit)
    for stale in sorted(set(network.routes(bridge.ROUTE_PROTOCOL)) - set(routes)):
        result.change(f"remove the route to {stale}", partial(network.delete_route, stale, bridge.ROUTE_PROTOCOL))
    result.enable(bridge.UNIT, starts_next=unit_changed)
    if unit_changed or not is_in_effect():
        result.change("set the routes and packet rules", start)
    # Last, because pods start as soon as this file is there.
    path, mtu = f"{CNI_FOLDER}/{bridge.CONFIGURATION_FILE}", values.option(options, "mtu", addresses.mtu) or own[0].mtu
    if f'"mtu": {mtu},' not in (files.read(path) or f'"mtu": {mtu},'):
        result.warnings.append(OLD_MTU)
    result.file(path, values.pretty(bridge.configuration(local, mtu)))
    return result


def _subnets(node: Json, cidrs: dict[int, str]) -> dict[str, str]:
    """Each address of the node, with the pod subnet behind it."""
    own = addresses.by_family(required(node, "addresses" if "addresses" in node else "address", addresses.node_address))
    subnets = required(node, "pod_cidrs" if "pod_cidrs" in node else "pod_cidr", addresses.cluster_cidr)
    pods = addresses.by_family(subnets)
    if missing := set(cidrs) - (set(own) & set(pods)):
        name = node.get("name", node.get("address"))
        raise PortsideError(f"nodes: {name} has no IPv{min(missing)} address or subnet.")
    return {own[key]: pods[key] for key in cidrs}


def _refuse_unjoined_host() -> None:
    raise PortsideError("nodes: none of them has an address of this host. Join the host first.")
