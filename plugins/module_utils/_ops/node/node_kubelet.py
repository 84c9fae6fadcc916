"""The kubelet's unit, and the fields that this node has beside the cluster's.

They are in a file that the kubelet lays over kubeadm's, so they hold from its first start, and no upgrade drops them.
"""

from __future__ import annotations

from functools import partial

from ..._host.kubeadm import kubeadm
from ..._host.node import kubelet, kubelet_unit, resolver
from ..._host.system import files, systemd
from ..._model.base import masking, units, values
from ..._model.base.errors import about
from ..._model.base.values import Json
from ..._model.kubeadm import kubeadm_config
from ..._model.kubeadm.kubeadm_config import KUBELET
from ..._model.node import node_fields, pod_resolver
from .. import transaction
from ..plan import Plan
from . import kubelet_config

_UNIT_FILE, _DROP_IN = str(systemd.UNITS / kubelet.UNIT), units.KUBELET_COMMAND_DROP_IN
# Of both. Only systemd reads them, and the CIS benchmark asks for this.
_MODE = 0o600


def _activate(wanted: transaction.State, trusted: bool) -> None:
    kubelet_config.restart(wanted, trusted)
    _annotate(naming := Plan(), node_fields.names(kubelet.own_fields()))
    naming.execute()


SUBJECT = transaction.Subject("node-kubelet", "kubelet configuration of this node", _activate)


def with_resolver(result: Plan, fields: Json, node_address: str) -> Json:
    """The fields, with a resolv.conf of ours if pods cannot use the host's."""
    text = resolver.replacement(node_address)
    if text is None or "resolvConf" in fields or resolver.answers_only_on_loopback(node_address):
        return fields
    result.file(pod_resolver.FILE, text)
    return {**fields, "resolvConf": pod_resolver.FILE}


def converge(result: Plan, fields: Json) -> None:
    transaction.after_recovery(result, [SUBJECT], partial(_converge, fields=fields))


def annotate(result: Plan) -> None:
    """Name this node's own fields on its Node, for whoever compares its kubelet with the cluster's ConfigMap."""
    if wanted := node_fields.names(kubelet.own_fields()):
        _annotate(result, wanted)


def remove(result: Plan) -> None:
    for path in (kubelet.OWN_FIELDS, pod_resolver.FILE, _DROP_IN):
        result.remove(path)
    result.then(partial(files.prune, units.KUBELET_FOLDER))


def _converge(result: Plan, fields: Json) -> None:
    old, is_member, texts = kubelet.own_fields(), kubeadm.is_member(), _unit_files(bool(fields))
    if is_member and fields != old and (_UNIT_FILE not in texts or units.is_ours(files.read(_UNIT_FILE))):
        _change(result, old, fields, texts)
    else:
        if fields:
            text = kubeadm_config.render({KUBELET: fields})
            result.file(kubelet.OWN_FIELDS, text, 0o600, shown=lambda _: values.pretty(masking.tree(fields)))
        rewritten = [
            result.unit(kubelet.UNIT, text, _MODE) if path == _UNIT_FILE else result.file(path, text, _MODE)
            for path, text in texts.items()
        ]
        if (any(rewritten) or not systemd.is_active(kubelet.UNIT)) and is_member:
            result.change(f"restart {kubelet.UNIT}", partial(systemd.restart, kubelet.UNIT))
        # The file outlasts its fields, so that a node which never had any need not ask the cluster.
        if fields or files.exists(kubelet.OWN_FIELDS):
            _annotate(result, node_fields.names(fields))
    result.enable(kubelet.UNIT, starts_next=not is_member)


def _unit_files(has_fields: bool) -> dict[str, str]:
    """The text of our unit and of our drop-in, as far as this node needs them."""
    is_theirs, command = kubelet_unit.is_theirs(), kubelet_unit.their_command()
    found = {} if is_theirs else {_UNIT_FILE: units.kubelet(has_fields)}
    if command and not is_theirs and f"{units.BIN}/kubelet" not in command:
        found[_DROP_IN] = units.kubelet_over_drop_ins(has_fields)
    elif command and has_fields and units.KUBELET_FOLDER not in command:
        found[_DROP_IN] = units.their_kubelet_with_own_fields(command)
    elif files.exists(_DROP_IN):
        found[_DROP_IN] = units.HEADER
    return found


def _change(result: Plan, old: Json, new: Json, unit_files: dict[str, str]) -> None:
    """Restart a running kubelet with other fields, and go back if the node does not stay healthy."""
    shared, text = kubelet_config.read_file(), kubeadm_config.render({KUBELET: new})
    with about("node_kubelet_config"):
        kubelet.check(files.read(kubelet.CONFIGURATION) or "", own=text)
    result.document(f"restart the kubelet with {kubelet.OWN_FIELDS}", old, new)
    wanted = {path: files.File(text=each, mode=_MODE) for path, each in unit_files.items()}
    # A rollback deletes no file, so a new drop-in goes back to an empty one.
    before = {path: files.File(text=units.HEADER, mode=_MODE) for path in wanted}
    wanted[kubelet.OWN_FIELDS] = {"text": text, "mode": 0o600}
    before.update(transaction.on_disk(wanted))
    back, forth = kubelet_config.restarts(result, values.merged(shared, old), values.merged(shared, new))
    transaction.plan(result, SUBJECT, {**back, "files": before}, {**forth, "files": wanted})


def _annotate(result: Plan, wanted: list[str]) -> None:
    node = kubelet.own_object("node")
    if node and node_fields.annotated(node) != wanted:
        patch = {"metadata": {"annotations": {node_fields.ANNOTATION: ",".join(wanted) or None}}}
        write = partial(kubelet.own_kubectl().patch, patch, "node", kubeadm.node_name())
        result.change("name the node's own fields of the kubelet in an annotation", write)
