"""Replace the key of Secrets on one control plane, in stages that each can read all that the next one writes.

No stage goes back on a later one, so a rotation that was killed is finished by going through all of them again.
"""

from __future__ import annotations

from functools import partial

from ..._host.control_plane import etcd
from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import kubeadm
from ..._host.system import files, state
from ..._model.base.errors import PortsideError, command
from ..._model.base.values import Json
from ..._model.control_plane import encryption
from ..._model.control_plane.components import APISERVER
from ..._model.control_plane.static_pod import Request
from .. import transaction
from ..plan import Options, Plan
from . import control_plane, encrypt_secrets, pod_change


def plan(options: Options) -> Plan:
    result, name = Plan(returns={"overrides": []}), options["name"]
    if options["stage"] == "make":
        result.returns["secret"] = (_key_called(name) or encryption.new_key(name))["secret"]
        return result
    key = {"name": name, "secret": options["secret"]}
    # A later rollback to the checkpoint of a killed run would bring the old key's file back.
    result.then(partial(state.forget, state.CHECKPOINT))
    transaction.after_recovery(result, control_plane.SUBJECTS, partial(_plan_stage, stage=options["stage"], key=key))
    return result


def _plan_stage(result: Plan, stage: str, key: Json) -> None:
    kubectl, keys = Kubectl(), _keys()
    pod_change.require_server(kubectl)
    if _key_called(key["name"]) not in (None, key):
        raise PortsideError(f"this host's {key['name']} in {encryption.FILE} is not that of the other control planes.")
    others = [each for each in keys if each != key]
    if stage == "rewrite":
        result.change("store every Secret again", partial(encrypt_secrets.rewrite, kubectl))
        encrypt_secrets.plan_dropping_old_copies(result)
        return
    if stage == "drop" and others:
        result.then(partial(_require_all_rewritten, key["name"]))
    wanted = {"read": keys if key in keys else [*keys, key], "write": [key, *others], "drop": [key]}[stage]
    change = pod_change.Change(APISERVER, Request({}), allow_irreversible=stage == "drop")
    pod_change.converge(result, kubectl, encrypt_secrets.with_key_file(change, wanted, writing=True))


def _keys() -> list[Json]:
    return encryption.keys_of(files.read(encryption.FILE) or "")


def _key_called(name: str) -> Json | None:
    return next((each for each in _keys() if each["name"] == name), None)


def _require_all_rewritten(name: str) -> None:
    """Refuse to drop a key that a Secret in etcd still needs. An external etcd cannot be asked."""
    if not etcd.is_local():
        return
    folder = f"/{(kubeadm.manifest_value(APISERVER.program, r'--etcd-prefix=(.+)') or 'registry').strip('/')}/secrets/"
    for path, value in etcd.entries_below(folder):
        if not value.startswith(encryption.prefix_of(name)):
            raise PortsideError(
                f"the Secret {path.removeprefix(folder)} is not stored with the new key yet, so the old one stays. "
                f"Run {command('rotate_key')} again."
            )
