"""A pod network from the standard CNI plugins and static routes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ..._model.base.addresses import family
from ..._model.base.units import HEADER
from ..._model.base.values import Json

CONFIGURATION_FILE = "10-portside.conflist"
INTERFACE = "cni0"
UNIT = "portside-bridge.service"
# Marks our routes, so that stale ones can be told from everybody else's. No routing daemon has this number.
ROUTE_PROTOCOL = "177"
RULE_COMMENT = "portside-bridge"


def configuration(subnets: Iterable[str], mtu: int) -> Json:
    """The CNI configuration list for a node with these pod subnets."""
    bridge = {
        "type": "bridge",
        "bridge": INTERFACE,
        "isDefaultGateway": True,
        "hairpinMode": True,
        "mtu": mtu,
        "ipam": {"type": "host-local", "ranges": [[{"subnet": subnet}] for subnet in subnets]},
    }
    portmap = {"type": "portmap", "capabilities": {"portMappings": True}}
    return {"cniVersion": "1.0.0", "name": "portside", "plugins": [bridge, portmap]}


def rules(subnet: str, pod_cidr: str) -> list[tuple[str, str, str]]:
    """The iptables rules for a node's pod subnet, each as program, table and rule.

    The plugin's own ipMasq would also hide a pod's address from pods on other nodes.
    """
    mark = f"-m comment --comment {RULE_COMMENT}"
    program = "iptables" if family(subnet) == 4 else "ip6tables"
    return [
        (program, "nat", f"POSTROUTING -s {subnet} ! -d {pod_cidr} {mark} -j MASQUERADE"),
        (program, "filter", f"FORWARD -s {pod_cidr} {mark} -j ACCEPT"),
        (program, "filter", f"FORWARD -d {pod_cidr} {mark} -j ACCEPT"),
    ]


def unit(routes: Mapping[str, str], filter_rules: list[tuple[str, str, str]], ip: str) -> str:
    """The systemd unit that sets the routes and the rules. `ip` and the rules' programs are absolute paths."""
    commands = [f"{ip} route replace {subnet} via {via} proto {ROUTE_PROTOCOL}" for subnet, via in routes.items()]
    commands += [
        f"/bin/sh -c '{iptables} -w -t {table} -C {rule} 2>/dev/null || {iptables} -w -t {table} -A {rule}'"
        for iptables, table, rule in filter_rules
    ]
    starts = "".join(f"ExecStart={command}\n" for command in commands)
    return f"""\
{HEADER}[Unit]
Description=Routes and packet rules of the pod network
Wants=network-online.target
After=network-online.target systemd-networkd.service
# networkd drops other people's routes when it restarts.
PartOf=systemd-networkd.service

[Service]
Type=oneshot
RemainAfterExit=yes
Restart=on-failure
RestartSec=5
{starts}
[Install]
WantedBy=multi-user.target
"""
