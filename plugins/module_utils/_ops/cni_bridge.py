"""This node's part of the bridge network: its CNI configuration, its routes and its packet rules."""

from __future__ import annotations

from functools import partial

from .._host import commands, network, systemd
from .._model import addresses, bridge, values
from .._model.errors import PortsideError
from .._model.units import CNI_FOLDER
from .._model.values import required
from .plan import Options, Plan


def plan(options: Options) -> Plan:
    pod_cidr = required(options, "pod_cidr", addresses.cluster_cidr)
    subnets = {
        required(node, "address", addresses.node_address): required(node, "pod_cidr", addresses.cluster_cidr)
        for node in options["nodes"]
    }
    result = Plan()
    own = next((interface for interface in network.interfaces() if interface.address in subnets), None)
    if own is None and options["only_members"]:
        return result
    if own is None:
        result.not_checked.append("the bridge network: this host has no pod subnet before it joins")
        result.change("configure the bridge network", _refuse_stranger)
        return result

    subnet = subnets.pop(own.address)
    if distant := [address for address in subnets if not addresses.within(address, [own.network])]:
        raise PortsideError(f"the bridge network needs one subnet, and {distant[0]} is outside {own.network}.")
    routes = dict(sorted((destination, address) for address, destination in subnets.items()))
    rules = bridge.rules(subnet, pod_cidr)
    result.result.update(pod_subnet=subnet, routes=routes)

    def is_in_effect() -> bool:
        return network.routes(bridge.ROUTE_PROTOCOL) == routes and all(network.has_rule(*rule) for rule in rules)

    def start() -> None:
        systemd.restart(bridge.UNIT)
        if not is_in_effect():
            raise PortsideError(f"{bridge.UNIT} ran, but its routes or rules are not in place.")

    unit = bridge.unit(routes, rules, commands.require("ip"), commands.require("iptables"))
    unit_changed = result.file(systemd.UNITS / bridge.UNIT, unit)
    for stale in sorted(set(network.routes(bridge.ROUTE_PROTOCOL)) - set(routes)):
        result.change(f"remove the route to {stale}", partial(network.delete_route, stale, bridge.ROUTE_PROTOCOL))
    if not systemd.is_enabled(bridge.UNIT):
        result.change(f"enable {bridge.UNIT}", partial(systemd.enable, bridge.UNIT))
    if unit_changed or not is_in_effect():
        result.change("set the routes and packet rules", start)
    # Last, because pods start as soon as this file is there.
    result.file(f"{CNI_FOLDER}/{bridge.CONFIGURATION_FILE}", values.pretty(bridge.configuration(subnet, own.mtu)))
    return result


def _refuse_stranger() -> None:
    raise PortsideError("nodes: none of them has an address of this host. Join the host first.")
