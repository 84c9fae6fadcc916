# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._model.base import addresses
from ..module_utils._model.base.values import Json
from ..module_utils._model.firewall.openings import KUBELET_PORT
from ..plugin_utils.inventory import layout
from ..plugin_utils.steps.node_action import NodeAction

# How many other workers a new worker tries. Every pair of a large cluster would take longer than the build.
_NEIGHBOURS = 10
_ETCD_PEER_PORT = 2380


class ActionModule(NodeAction):
    def act(self) -> Json:
        peers = _peers(self.variables) if self.args.get("needed", True) else []
        result = self.send({"peers": peers}) if peers else {"unreachable_peers": []}
        return {**result, "ansible_facts": {"k8s_unreachable": result.get("unreachable_peers", [])}}


def _peers(variables: Json) -> list[Json]:
    """The addresses and ports that this host must try. Only connections to or from a new node are tried."""
    host, groups = variables["inventory_hostname"], variables["groups"]
    planes, workers = groups.get(layout.CONTROL_PLANE, []), groups.get(layout.WORKERS, [])

    def facts(name: str) -> Json:
        return dict(variables["hostvars"][name]["ansible_facts"].get("k8s_node") or {})

    def at(names: list[str], port: int, is_needed: bool, only_new: bool = False) -> list[Json]:
        return [
            {"name": str(name), "address": str(address), "port": port, "is_needed": is_needed}
            for name, own in zip(names, map(facts, names))
            for address in (() if only_new and own.get("role") else own.get("addresses", [])[:1])
        ]

    if host in planes:
        in_play = set(variables["ansible_play_hosts"])
        others = [] if facts(host).get("role") else [name for name in planes if name != host]
        return [
            *at([name for name in workers if name in in_play], KUBELET_PORT, is_needed=True, only_new=True),
            *at(others, addresses.API_PORT, is_needed=True),
            *at(others, _ETCD_PEER_PORT, is_needed=True),
        ]
    if host not in workers or facts(host).get("role"):
        return []
    place = workers.index(host)
    following = [*workers[place + 1 :], *workers[:place]][:_NEIGHBOURS]
    return at(planes, addresses.API_PORT, is_needed=True) + at(following, KUBELET_PORT, is_needed=False)
