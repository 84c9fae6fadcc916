"""The packet rules of kube-network-policies on one node.

Its pod is ready even if it cannot make them, and leaves them behind when it ends.
"""

from __future__ import annotations

import re
from functools import partial

from ..._host.system import commands, files, network
from ..._ops.plan import Options, Plan
from .manifest import NAME, NAMESPACE, QUEUE

_TABLE = f"inet {NAME}"
_QUEUES = "/proc/net/netfilter/nfnetlink_queue"


def plan(options: Options) -> Plan:
    result, timeout = Plan(), options["wait_timeout"]
    if options["state"] == "present":
        failure = f"{NAME} does not enforce NetworkPolicies on this node"
        result.not_checked.append(f"whether {NAME} gets this node's packets")
        result.then(partial(commands.wait_or_fail, _why_not_enforced, timeout, failure, interval=1))
    elif _has_our_rules():
        result.then(partial(commands.wait_or_fail, _why_not_gone, timeout, f"{NAME} has not stopped", interval=1))
        result.change(f"remove the nftables table {_TABLE}", partial(network.delete_table, _TABLE))
    return result


def _why_not_enforced() -> str | None:
    # The package nftables comes with the node role, which the tags may have left out.
    if _is_listening() and (_has_our_rules() or not commands.find("nft")):
        return None
    cause = f"there is no nftables table {_TABLE}" if _is_listening() else "its pod does not run, or takes no packets"
    return f"{cause}. See `kubectl describe` and `kubectl logs` for -n {NAMESPACE} -l app.kubernetes.io/name={NAME}."


def _why_not_gone() -> str | None:
    return "its pod still runs. Check that this node's kubelet reaches the API server." if _is_listening() else None


def _is_listening() -> bool:
    return bool(re.search(rf"(?m)^\s*{QUEUE}\s", files.read(_QUEUES) or ""))


def _has_our_rules() -> bool:
    return bool(re.search(rf"\bqueue .*\b{QUEUE}\b", network.table_rules(_TABLE)))
