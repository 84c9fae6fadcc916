"""Whether this host reaches other nodes, also before anything listens on them."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

from ..._host.system import network
from ..plan import Options, Plan


def plan(options: Options) -> Plan:
    with ThreadPoolExecutor(max_workers=128) as pool:
        reasons = pool.map(lambda peer: network.why_unreachable(peer["address"], peer["port"]), options["peers"])
    unreachable = [{**peer, "reason": reason} for peer, reason in zip(options["peers"], reasons) if reason]
    return Plan(returns={"unreachable_peers": unreachable})
