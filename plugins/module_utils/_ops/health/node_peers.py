"""Whether this host reaches other nodes, also before anything listens on them."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

from ..._host.system import network
from ..._model.base.values import Json
from ..plan import Options, Plan


def plan(options: Options) -> Plan:
    def tried(peer: Json) -> Json:
        return {**peer, "reason": network.why_unreachable(peer["address"], peer["port"])}

    with ThreadPoolExecutor(max_workers=128) as pool:
        return Plan(
            result={"unreachable_peers": [each for each in pool.map(tried, options["peers"]) if each["reason"]]}
        )
