"""Change fields of one node's kubelet configuration, and go back if the node does not stay healthy."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial

from ..._host.kubeadm import claims, config_maps, kubeadm
from ..._host.node import kubelet
from ..._host.system import commands, files, systemd
from ..._model.base import documents, values
from ..._model.base.errors import PortsideError, refuse
from ..._model.base.values import Edits, Json
from ..._model.kubeadm import drift, hand_edits, kubeadm_config, overrides, owned_fields
from ..._model.kubeadm.kubeadm_config import CLUSTER, INIT_FIELDS, KUBELET, Configuration
from ..._model.node import kubelet_rules, node_fields
from .. import transaction
from ..plan import Options, Plan

# Enough for a floating address to move, or a load balancer to notice a server that is back.
_API_SECONDS = 20


def restart(wanted: transaction.State, trusted: bool) -> None:
    if wanted.get("clears_state"):
        kubelet.forget_assignments()
    systemd.restart(kubelet.UNIT)
    kubelet.await_healthy(wanted["tolerated"], trusted, wanted.get("seconds", kubelet.STEADY_SECONDS))


SUBJECT = transaction.Subject(claims.KUBELET_PART, "kubelet configuration", restart)


def plan(options: Options) -> Plan:
    patch = values.required(options, "config", values.mapping)
    patch = kubeadm_config.declare({"config": {"kind": KUBELET, **patch}}, INIT_FIELDS).tree.get(KUBELET, {})
    kubelet_rules.check({KUBELET: patch})
    result = Plan(returns={"restarted": False}, checkpoint=options["checkpoint"])
    planner = partial(_patch, patch=patch)
    if not kubeadm.is_member():
        result.later("configure the kubelet", "this host has not joined a cluster", planner)
    elif not commands.find("kubectl"):
        result.later("configure the kubelet", "kubectl is not installed yet", planner)
    else:
        transaction.after_recovery(result, [SUBJECT], planner)
    return result


def _patch(result: Plan, patch: Json) -> None:
    """Set the patch's fields on this node.

    One that an earlier patch set and this one lacks goes back to the cluster's value.
    """
    if not kubeadm.is_member():
        raise PortsideError("this host is in no cluster, so its kubelet has no configuration. Join it first.")
    kubectl, record = kubelet.own_kubectl(), claims.load(SUBJECT.name)
    if reason := commands.wait(kubectl.why_not_ready, _API_SECONDS, interval=1):
        raise PortsideError(f"this node cannot reach its cluster's API at {kubeadm.endpoint()}: {reason}")
    stored = config_maps.document(kubectl, config_maps.KUBELET)
    owned = owned_fields.paths(patch)
    dropped = [path for path in record.get("patched", []) if path not in owned]
    edits = [*owned_fields.edits(dropped, stored), *owned_fields.edits(owned, patch)]
    own = [
        path
        for path in owned
        if not hand_edits.is_same_field(tuple(path), values.dig(patch, *path), values.dig(stored, *path))
    ]
    # A user's task may give its own field another value. The roles set a checkpoint, and bring the cluster's values,
    # which in a dry run are not in the ConfigMap yet.
    overruled = [path for path in record.get("own", []) if result.checkpoint or path not in own]
    warn_of_lost_fields(result, [*dropped, *overruled], edits)
    claimed = {**record, "patched": owned, "own": own}
    if converge(result, edits, stored, stored, claimed):
        kubeadm.validate({CLUSTER: kubeadm.cluster_configuration(kubectl), KUBELET: patch})
        result.returns["restarted"] = True


def warn_of_lost_fields(result: Plan, paths: Iterable[Sequence[str]], edits: Edits) -> None:
    """Name those of these fields, which the module set on this node, that the edits change."""
    old, node = read_file(), kubeadm.node_name()
    new = values.patched(old, edits)
    for path in sorted(set(map(tuple, paths))):
        before, after = values.dig(old, *path), values.dig(new, *path)
        if before != after and (None in (before, after) or not overrides.same(before, after)):
            fate = "is removed" if after is None else f"becomes {hand_edits.shown(path, after)}"
            result.warnings.append(
                f"The kubelet's {'.'.join(path)} on {node} {fate}. The kubelet_config module had made it "
                f"{hand_edits.shown(path, before)} there. To keep that, set it in portside_kubelet_config."
            )


def converge(
    result: Plan, edits: Edits, stored: Json, new_stored: Json, owned: Json, unreported: Iterable[Sequence[str]] = ()
) -> bool:
    """Apply the edits to the kubelet's file, and say whether it restarts.

    The ConfigMap goes from `stored` to `new_stored` once it runs.
    """
    path, old = kubelet.CONFIGURATION, read_file()
    new = values.patched(old, edits)
    old_fixed, new_fixed = (Configuration({KUBELET: each}, INIT_FIELDS).fixed() for each in (old, new))
    refuse(kubeadm_config.refused_changes(new_fixed, old_fixed, old_fixed).values())
    _report_hand_edits(result, new_stored, values.patched(new, owned_fields.edits(unreported, new_stored)))
    if new != old:
        result.document(f"restart the kubelet with {path}", old, new)
    undo, do = transaction.stored(result, config_maps.KUBELET, stored, new_stored)
    if new == old:
        transaction.plan_commit(result, SUBJECT, {**do, "claims": owned})
        return False
    kubelet.check(documents.dump(new))
    back, forth = restarts(result, *(values.merged(each, kubelet.own_fields()) for each in (old, new)))
    file = files.File(text=documents.dump(new), mode=files.mode(path))
    transaction.plan(
        result,
        SUBJECT,
        {**undo, **back, "files": transaction.on_disk([path]), "claims": claims.load(SUBJECT.name)},
        {**do, **forth, "files": {path: file}, "claims": owned},
    )
    return True


def restarts(result: Plan, old: Json, new: Json) -> tuple[transaction.State, transaction.State]:
    """How the kubelet restarts on the way back to its old configuration, and on the way to the new one.

    The result says which of the changed fields need a drained node.
    """
    result.returns["needs_drain"] = fields = node_fields.needing_empty_node(old, new)
    moves_limits = any(re.search("^eviction|Reserved$", path[0]) for path in values.differing_paths(old, new))
    back = transaction.State(tolerated=kubelet.bad_conditions(), clears_state=bool(fields))
    return back, {**back, "seconds": kubelet.PRESSURE_SECONDS if moves_limits else kubelet.STEADY_SECONDS}


def read_file() -> Json:
    path = kubelet.CONFIGURATION
    for found in documents.read(files.read(path) or ""):
        return found
    raise PortsideError(f"{path} is missing or empty. `kubeadm upgrade node phase kubelet-config` writes it.")


def _report_hand_edits(result: Plan, stored: Json, own: Json) -> None:
    kept = node_fields.names(kubelet.own_fields())  # these win over the file, whatever it has
    stored, own = node_fields.without(stored, kept), node_fields.without(own, kept)
    paths = [
        ".".join(path)
        for path in values.differing_paths(stored, own)
        if path[0] not in drift.NOT_COMPARED and not overrides.same(values.dig(stored, *path), values.dig(own, *path))
    ]
    if paths:
        result.warnings.append(
            f"{kubelet.CONFIGURATION} and the ConfigMap kubelet-config disagree on {', '.join(paths)}. "
            "The file's are kept, but an upgrade would drop them, unless the cluster's kubelet_config or "
            "portside_node_kubelet_config sets them."
        )
