"""Undo the changes that this node finished before another one failed, or keep them for good."""

from __future__ import annotations

from functools import partial

from ..._host.control_plane import static_pods
from ..._host.kube import records
from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import claims, config_maps
from ..._host.system import files, state
from ..._model.base import documents
from ..._model.base.values import Json, dig
from ..._model.control_plane import components, encryption
from ..._model.control_plane.static_pod import flags_of
from ..._model.ports import ports
from .. import transaction
from ..kubeadm import add_on_config
from ..node import containerd, kernel, node_kubelet
from ..plan import Options, Plan
from ..ports import node_ports
from ..transaction import Finished, State
from . import control_plane, pod_proxy

_SUBJECTS = {
    each.name: each for each in (*control_plane.SUBJECTS, kernel.SUBJECT, containerd.SUBJECT, node_kubelet.SUBJECT)
}
_PODS = {each.name: each for each in components.ALL}
_PLACES = {each.part: each.place for each in (add_on_config.PROXY, add_on_config.DNS)}


def plan(options: Options) -> Plan:
    result = Plan()
    entries = transaction.finished() if options["state"] == "undone" else []
    for count in range(len(entries), 0, -1):
        result.replan(partial(_undo, entry=entries[count - 1]))
        result.then(partial(state.save, state.CHECKPOINT, {"changes": entries[: count - 1]}))
    if entries:
        result.not_checked.append(f"which of the {len(entries)} changes since the checkpoint can be undone")
    result.then(partial(state.forget, state.CHECKPOINT))
    result.then(pod_proxy.remove_unused_ca_files)
    return result


def _undo(result: Plan, entry: Finished) -> None:
    subject = _SUBJECTS[entry["subject"]]
    if reason := _why_it_stays(entry):
        result.warnings.append(f"The {subject.title} keeps its new settings, as {reason}.")
        return
    result.then(partial(claims.forget, claims.SETTINGS_PART))
    result.then(lambda: claims.save(claims.FILES_PART, {**entry["supplied"], **claims.load(claims.FILES_PART)}))
    result.change(
        f"give the {subject.title} its old settings back",
        lambda: result.warnings.extend(transaction.revert(subject, entry["old"])),
    )
    if subject.name == components.APISERVER.name:
        result.replan(_hold_ports)


def _hold_ports(result: Plan) -> None:
    """Bring the placeholders back into line with the stored range."""
    if rules := records.load(kubectl := Kubectl(), records.NODE_PORTS):
        node_ports.converge(result, kubectl, rules, ports.enclosing(rules["range"]))


def _why_it_stays(entry: Finished) -> str | None:
    """Why this change cannot be undone, or None if it can."""
    if not _is_current(entry["subject"], entry["new"]):
        return "it has changed again since"
    if entry["subject"] != components.APISERVER.name:
        return None
    old, new = (documents.read(side["manifest"])[0] for side in (entry["old"], entry["new"]))
    if entry["one_way"] or _keys(old, entry["old"]) != _keys(new, entry["new"]):
        return "Secrets may have been stored in the new way"
    recorded = records.load(Kubectl(), records.NODE_PORTS).get("range")
    if recorded and node_ports.range_of(old) != node_ports.range_of(new) == ports.enclosing(recorded):
        return "Services may already have ports of the new range"
    return None


def _keys(pod: Json, side: State) -> object:
    return flags_of(pod).get(encryption.FLAG), dig(side, "claims", "files", encryption.FILE)


def _is_current(subject: str, new: State) -> bool:
    """Whether this state is still the one in place.

    A killed run leaves its checkpoint, and an upgrade or a single module may have come since.
    """
    if subject in _PLACES:
        return bool(config_maps.text(Kubectl(), _PLACES[subject]) == new["content"])
    if subject in _PODS:
        live, written = static_pods.read(_PODS[subject])[1], documents.read(new["manifest"])[0]
        return bool(live["spec"] == written["spec"])
    return all(files.read(path) == file["text"] for path, file in new.get("files", {}).items())
