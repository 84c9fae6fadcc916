"""The node's names in /etc/hosts. Behind a proxy DNS often times out, and kubeadm and sudo then stall on them."""

from __future__ import annotations

import re

from ..._host.system import files, network
from ..plan import Options, Plan

HOSTS = "/etc/hosts"
_MARK = "# portside.k8s"
# Debian's address for a host's own name. node_prepare puts the node's in its place.
_OWN_ADDRESS = "127.0.1.1"


def plan(options: Options) -> Plan:
    result = Plan()
    if network.host_name() not in _names(files.read(HOSTS) or ""):
        converge(result, network.host_name(), _OWN_ADDRESS)
    return result


def converge(result: Plan, node_name: str, address: str) -> None:
    theirs = _without_ours()
    names = [name for name in dict.fromkeys([node_name, network.host_name()]) if name not in _names(theirs)]
    entry = " ".join([address, *names, _MARK])
    if not names:
        remove(result)
    elif entry not in (files.read(HOSTS) or "").splitlines():
        result.edit(HOSTS, f"{theirs.rstrip()}\n{entry}\n")


def remove(result: Plan) -> None:
    result.edit(HOSTS, _without_ours())


def _without_ours() -> str:
    return re.sub(rf"(?m)^.*{re.escape(_MARK)}\n", "", files.read(HOSTS) or "")


def _names(text: str) -> list[str]:
    return re.sub(r"#.*", "", text).lower().split()
