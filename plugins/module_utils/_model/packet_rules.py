"""Which packet-filter rules a cluster leaves behind."""

from __future__ import annotations

import re

from .bridge import RULE_COMMENT

_CHAIN = r"(?:KUBE|CNI|FLANNEL|cali)-\S+"


def removal(saved: str) -> str:
    """From iptables-save's output, input for `iptables-restore --noflush` that spares everybody else's rules."""
    script = []
    for table, content in re.findall(r"(?ms)^\*(\w+)\n(.*?)^COMMIT$", saved):
        chains = re.findall(rf"(?m)^:({_CHAIN})", content)
        rules = re.findall(rf"(?m)^-A ((?!{_CHAIN}).*(?:-[jg] {_CHAIN}|{RULE_COMMENT}).*)$", content)
        if chains or rules:
            script += [f"*{table}", *(f"-D {rule}" for rule in rules)]
            script += [*(f"-F {chain}" for chain in chains), *(f"-X {chain}" for chain in chains), "COMMIT"]
    return "".join(f"{line}\n" for line in script)
