"""A host on which Ansible waits for sudo in vain: sudo waits for DNS, or has a prompt that Ansible does not know."""

from __future__ import annotations

from collections.abc import Callable

from ansible.errors import AnsibleError

from ...module_utils._model.base.values import Json
from .action import RemoteAction

# Three name servers and a search domain, each asked twice for 5 s, and that for two look-ups.
_PATIENCE = 120
_SUDO_RS = (
    "this host's sudo is sudo-rs, whose password prompt Ansible misses. "
    "Set `ansible_become_exe: sudo.ws` for it, which is the classic sudo, or let the user sudo without a password."
)


def patiently(action: RemoteAction, call: Callable[[], Json]) -> Json:
    """For a task that must change nothing. A longer time-out from the start would also hold for hosts that are down."""
    result = _unless_slow(action, call)
    return call() if result is None else result


def cured(action: RemoteAction, call: Callable[[], Json]) -> Json:
    """For a run's first task. Each later one would stall too, so the cure cannot wait for node_prepare."""
    if (result := _unless_slow(action, call)) is not None:
        return result
    cause = "sudo is too slow for Ansible, as where DNS times out on the host's own name"
    if action.check_mode:
        fix = f"A real run adds that name to /etc/hosts. For check mode, add it, or pass --timeout {_PATIENCE}."
        return {"failed": True, "msg": f"{cause}. {fix}"}
    entry = action.execute({}, "portside.k8s.hosts_entry")
    if entry.get("failed"):
        return entry
    if not entry["changed"]:
        return {"failed": True, "msg": f"{cause}, but /etc/hosts has that name. Pass --timeout {_PATIENCE}."}
    return {**call(), "changed": True, "changes": entry["changes"]}


def _unless_slow(action: RemoteAction, call: Callable[[], Json]) -> Json | None:
    try:
        return call()
    except AnsibleError as error:
        if "waiting for privilege escalation prompt" not in str(error):
            raise
    if "sudo-rs" in action.output_without_become("sudo --version"):
        return {"failed": True, "msg": _SUDO_RS}
    action.set_connection_timeout(_PATIENCE)
    return None
