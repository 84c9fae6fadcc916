"""What must happen on a control plane before its API server takes the hardening profile."""

from __future__ import annotations

from functools import cache, partial

from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import kubeadm
from ..._host.system import commands
from ..._model.base import units
from ..._model.base.values import dig
from ..._model.control_plane import encryption
from ..._model.control_plane.components import APISERVER
from ..._model.hardening import cis, pod_security
from .. import transaction
from ..control_plane import control_plane, pod_change
from ..plan import Options, Plan

_KEPT = f"{units.HEADER}While this file exists, Secrets stay encrypted unless portside_encrypt_secrets is false.\n"
_NAMESPACES_AT_ONCE = 8


def plan(options: Options) -> Plan:
    result = Plan()
    is_enforced = kubeadm.manifest_value(APISERVER.program, rf"--{cis.ADMISSION_FLAG}=(\S+)") == cis.ADMISSION
    if options["list_pods"] and kubeadm.has_apiserver() and not is_enforced:
        transaction.after_recovery(result, control_plane.SUBJECTS, _list_pods)
    if options["keep_encryption"]:
        result.file(encryption.KEPT_FILE, _KEPT)
    else:
        result.remove(encryption.KEPT_FILE)
    return result


def _list_pods(result: Plan) -> None:
    pod_change.require_server(kubectl := Kubectl())
    result.warnings += rejected_pods(kubectl)


def rejected_pods(kubectl: Kubectl) -> list[str]:
    """A warning for each namespace with pods that the profile would reject. One with a level of its own keeps that."""
    names = [
        each["metadata"]["name"]
        for each in kubectl.get("namespaces")
        if each["metadata"]["name"] not in cis.EXEMPT_NAMESPACES
        and not dig(each, "metadata", "labels", pod_security.LABEL)
    ]
    return list(filter(None, commands.in_parallel(partial(_of_namespace, kubectl), names, _NAMESPACES_AT_ONCE)))


def _of_namespace(kubectl: Kubectl, name: str) -> str | None:
    """The API server judges the pods, as it does whenever a namespace gets a level."""
    label = ("label", "namespace", name)
    answer = kubectl.run(*label, f"{pod_security.LABEL}={cis.LEVEL}", "--dry-run=server", check=False)
    if not answer.ok:
        return f"The pods in the namespace {name} were not checked against Pod Security: {answer.tail(1)}"
    found = pod_security.findings(answer.stderr, cache(partial(kubectl.get, "pods", f"--namespace={name}")))
    if not found:
        return None
    return (
        f"Pod Security at {cis.LEVEL} would reject these pods in the namespace {name}: {'; '.join(found)}. "
        f"They keep running, but cannot be made again. To allow them, run "
        f"`kubectl {' '.join(label)} {pod_security.LABEL}=privileged`."
    )
