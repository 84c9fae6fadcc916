"""Take a node out of its cluster so that it can join again: its programs, images and proxy stay."""

from __future__ import annotations

from functools import partial

from .._host import claims, files, state, systemd
from .._model import bridge
from . import floating_address, node_reset
from .plan import Plan


def plan(result: Plan) -> None:
    floating_address.remove(result)
    if not node_reset.has_run_kubeadm():
        result.then(_forget)
        return
    result.change("kubeadm reset", node_reset.kubeadm_reset)
    result.then(partial(systemd.stop, bridge.UNIT))
    node_reset.plan_network(result)
    for path in node_reset.CLUSTER_PATHS:
        node_reset.plan_removal(result, path)
    result.then(_forget)


def _forget() -> None:
    """The files of control_plane_files stay, and so does the record of what they replaced."""
    claims.forget_all(but=claims.FILES_PART)
    for path in state.unfinished_changes():
        files.remove(path)
    for name in (state.CHECKPOINT, state.UPGRADE, state.RESTORE, state.RENEWAL, state.JOIN, state.INIT):
        state.forget(name)
