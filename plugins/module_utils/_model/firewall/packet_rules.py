"""Which packet-filter rules a cluster leaves behind."""

from __future__ import annotations

import re
from collections.abc import Collection

from ..._addons import registry
from ..._addons.bridge.configuration import RULE_COMMENT

_PREFIXES = "|".join(["KUBE-", *registry.of_all("chain_prefixes")])
# Not the chains of the firewall plugin, which Podman and nerdctl use, and no pod network does.
_CHAIN = re.compile(rf"({_PREFIXES})\S+|CNI-(?!FORWARD|ADMIN|ISOLATION)\S+")
# A CNI plugin's jump to one container's chain has the network's name in its comment.
_CONTAINER = re.compile(r'name: \\"([^"]+)\\" id: .* -j (CNI-\S+)')
_PORT_MAPPING, _SHARED = "CNI-DN-", "CNI-HOSTPORT-"


def removal(saved: str, networks: Collection[str]) -> str:
    """The input for `iptables-restore --noflush` that removes the cluster's rules and spares everybody else's.

    `saved` is iptables-save's output. `networks` has the cluster's CNI networks; the containers of any other keep their
    rules.
    """
    script = []
    for table, content in re.findall(r"(?ms)^\*(\w+)\n(.*?)^COMMIT$", saved):
        chains = _chains(content, networks)
        ours = set(chains)
        rules = [
            rule
            for rule in re.findall(r"(?m)^-A (.*)$", content)
            if rule.split()[0] not in ours and (RULE_COMMENT in rule or ours & {*re.findall(r"-[jg] (\S+)", rule)})
        ]
        if chains or rules:
            script += [f"*{table}", *(f"-D {rule}" for rule in rules)]
            script += [*(f"-F {chain}" for chain in chains), *(f"-X {chain}" for chain in chains), "COMMIT"]
    return "".join(f"{line}\n" for line in script)


def _chains(table: str, networks: Collection[str]) -> list[str]:
    """The cluster's chains. Those that all port mappings share are its own only if nobody else has one."""
    theirs = {chain for network, chain in _CONTAINER.findall(table) if network not in networks}
    is_shared = any(chain.startswith(_PORT_MAPPING) for chain in theirs)
    return [
        chain
        for chain in re.findall(r"(?m)^:(\S+)", table)
        if _CHAIN.fullmatch(chain) and chain not in theirs and not (is_shared and chain.startswith(_SHARED))
    ]
