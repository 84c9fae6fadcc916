"""Turn the encryption of Secrets on or off, in stages that each can read all that the next one writes."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ..._host.control_plane import etcd, static_pods
from ..._host.kube.kubectl import SYSTEM, Kubectl
from ..._host.kubeadm import claims
from ..._host.system import files
from ..._model.base.errors import SITE, PortsideError
from ..._model.base.values import Json, dig
from ..._model.control_plane import encryption
from ..._model.control_plane.components import APISERVER
from ..._model.control_plane.encryption import FILE, FLAG
from ..._model.control_plane.static_pod import Request, flags_of
from ..._model.kube import objects
from .. import transaction
from ..health import cluster_facts
from ..plan import Options, Plan
from . import etcd_maintenance, pod_change
from .pod_change import Change


def with_key_file(change: Change, keys: list[Json], writing: bool) -> Change:
    """The change with our key file and its flag added. With `writing`, the key encrypts as well as decrypts."""
    request = replace(
        change.request, flags={**change.request.flags, FLAG: [FILE]}, remove=change.request.remove - {FLAG}
    )
    file = files.File(text=encryption.render(keys, writing), mode=0o600)
    return replace(change, request=request, supplied={**change.supplied, FILE: file})


def converge(result: Plan, kubectl: Kubectl, change: Change, configuration: Json, wanted: bool | None) -> None:
    """Plan the API server's change, and the stages that turn encryption on or off.

    The first stage shares the restart of the server's other changes.
    """
    flag = flags_of(static_pods.read(APISERVER)[1]).get(FLAG)
    is_on = flag == [FILE] and FLAG not in change.request.flags
    if wanted and flag and not is_on:
        raise PortsideError(f"encrypt_secrets would replace the keys in {flag[-1]}, which Secrets need. Leave it off.")
    if not (wanted or (is_on and wanted is False)):
        keep = change.request.keep | ({FLAG} if is_on else set())
        pod_change.converge(result, kubectl, replace(change, request=replace(change.request, keep=keep)), configuration)
        return

    text = dig(claims.load(APISERVER.name), "files", FILE, "text") or files.read(FILE)
    if is_on and text is None:
        raise PortsideError(f"{FILE} is missing, and Secrets may need its key. Restore it from a backup.")
    keys = encryption.keys_of(text)
    is_writing = is_on and text == encryption.render(keys, writing=True)
    is_done = is_writing and claims.load(claims.ENCRYPTION_PART).get("rewritten")
    if not (wanted and is_done):
        _check(kubectl, wanted, change.allow_irreversible)
        result.then(partial(claims.save, claims.ENCRYPTION_PART, {}))
    first_stage = with_key_file(change, keys, writing=bool(wanted) and is_writing)
    pod_change.converge(result, kubectl, first_stage, configuration)

    def restart(summary: str, stage: Change) -> None:
        result.later(
            summary, "an earlier stage comes first", partial(pod_change.converge, kubectl=kubectl, change=stage)
        )

    if not wanted:
        result.change("store every Secret unencrypted", partial(rewrite, kubectl))
        restart("stop using the key", Change(APISERVER, Request({}, {FLAG}), allow_irreversible=True))
    elif not is_done:
        if not is_writing:
            restart("write Secrets with the key", with_key_file(Change(APISERVER, Request({})), keys, writing=True))
        result.change("encrypt the existing Secrets", partial(rewrite, kubectl))
        plan_dropping_old_copies(result)
        result.then(partial(claims.save, claims.ENCRYPTION_PART, {"rewritten": True}))


def plan(options: Options) -> Plan:
    """Plan one stage on one control plane. Each must be through on all of them before the next begins."""
    result, kubectl, stage = Plan(returns={"overrides": []}), Kubectl(), options["stage"]

    def planner(inner: Plan) -> None:
        pod_change.require_server(kubectl)
        flag = flags_of(static_pods.read(APISERVER)[1]).get(FLAG)
        if flag not in (None, [FILE]):
            raise PortsideError(f"this API server has the keys in {flag[-1]}, which Secrets need. Leave it as it is.")
        if stage == "rewrite":
            inner.change("store every Secret again", partial(rewrite, kubectl))
            is_encrypting = cluster_facts.encryption_stage() in ("write", "rewrite")
            if is_encrypting:
                plan_dropping_old_copies(inner)
            inner.then(partial(claims.save, claims.ENCRYPTION_PART, {"rewritten": is_encrypting}))
            return
        inner.then(partial(claims.save, claims.ENCRYPTION_PART, {}))
        change = Change(APISERVER, Request({}, {FLAG}), allow_irreversible=options["allow_irreversible"])
        if stage != "drop":
            keys = encryption.keys_of(options["key_file"] or files.read(FILE))
            change = with_key_file(change, keys, writing=stage == "write")
        pod_change.converge(inner, kubectl, change)

    transaction.after_recovery(result, pod_change.SUBJECTS.values(), planner)
    return result


def plan_dropping_old_copies(result: Plan) -> None:
    """Defragment etcd, whose file keeps a Secret's earlier revisions, and then their freed pages."""
    if etcd.is_local():
        etcd_maintenance.plan_defragmenting(result)
    else:
        result.warnings.append("The external etcd keeps the Secrets as they were until you compact and defragment it.")


def _check(kubectl: Kubectl, wanted: bool | None, allow_irreversible: bool) -> None:
    if not wanted and not allow_irreversible:
        raise PortsideError(
            "encrypt_secrets is off, but this cluster encrypts its Secrets. Turning that off stores them readable in "
            "etcd and its backups, and drops the key. Set it back, or set allow_irreversible: true."
        )
    if len(kubectl.get("pods", SYSTEM, f"--selector=component={APISERVER.program}")) > 1:
        raise PortsideError(
            "encrypt_secrets: every API server must learn the key before one writes with it, "
            f"and this call changes one only. Run {SITE}, or the secret_encryption module on each."
        )


def rewrite(kubectl: Kubectl) -> None:
    """Have the server store every Secret again.

    Even an empty patch does that, if the first key did not write the object.
    """
    columns = '--output=jsonpath={range .items[*]}{.metadata.namespace} {.metadata.name}{"\\n"}{end}'
    listed = kubectl.run("get", "secrets", "--all-namespaces", columns, timeout=600).stdout
    secrets = [objects.named("v1", "Secret", name, place) for place, name in map(str.split, listed.splitlines())]
    answer = kubectl.on(secrets, "patch", "--type=merge", "--patch={}", check=False, timeout=600 + len(secrets))
    failures = [line for line in answer.stderr.splitlines() if "(NotFound)" not in line and not line.startswith("Warn")]
    if failures and not answer.ok:
        raise PortsideError(f"not every Secret was stored again, and the next run retries: {failures[0]}")
