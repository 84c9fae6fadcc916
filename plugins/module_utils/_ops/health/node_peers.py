"""Whether this host reaches other nodes, also before anything listens on them."""

from __future__ import annotations

from ..._host.system import commands, network
from ..plan import Options, Plan


def plan(options: Options) -> Plan:
    peers = options["peers"]
    reasons = commands.in_parallel(lambda peer: network.why_unreachable(peer["address"], peer["port"]), peers, 128)
    unreachable = [{**peer, "reason": reason} for peer, reason in zip(peers, reasons) if reason]
    return Plan(returns={"unreachable_peers": unreachable})
