"""Bring one static pod into line: its manifest, its process, its files and kubeadm's ConfigMap."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

from ..._host.control_plane import etcd, flag_check, pod_health, static_pods
from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import claims, config_maps, kubeadm
from ..._host.lifecycle import expiry
from ..._host.system import commands, processes, timeouts
from ..._model.base import documents, masking
from ..._model.base.errors import PortsideError, about
from ..._model.base.values import Json
from ..._model.control_plane import components, encryption, flag_rules, pod_files, static_pod
from ..._model.control_plane import pod_proxy as proxy_model
from ..._model.control_plane.components import APISERVER, CONTROLLER_MANAGER, ETCD, SCHEDULER, Component
from ..._model.control_plane.static_pod import Request, container_of, flags_of
from ..._model.kubeadm import drift
from ..._model.proxy.proxy import ProxySettings
from .. import transaction
from ..plan import Plan
from ..transaction import State, Subject
from . import pod_design, pod_proxy
from .pod_design import Design, Supplied

DOWN_SECONDS = 90
# A change of one of these may be what lets the cluster take writes again.
_ADMISSION_FLAGS = {
    *("enable-admission-plugins", "disable-admission-plugins", "admission-control-config-file"),
    *("enable-aggregator-routing", "egress-selector-config-file"),
}
_KUBELET_CA_FLAG = "kubelet-certificate-authority"


@dataclass(frozen=True)
class Change:
    """What is asked of one static pod."""

    component: Component
    request: Request
    # What replaces these keys of the component's claims.
    claims: Json = field(default_factory=dict)
    # None leaves the pod's proxy alone.
    proxy: ProxySettings | None = None
    supplied: Supplied = field(default_factory=dict)
    allow_irreversible: bool = False
    on_override: str = "error"
    # False leaves kubeadm's ConfigMap to a later change.
    is_stored: bool = True
    # Whether the kubelets get certificates from the cluster's CA later in this run.
    signs_kubelets: bool = False


def _activate(component: Component, wanted: State, trusted: bool) -> None:
    # A controller manager that outlives the API server renews its watches after pauses of up to a minute. It misses the
    # nodes' heartbeats meanwhile, and would take all their pods out of the Services.
    managers = list(processes.named(CONTROLLER_MANAGER.program)) if component == APISERVER else []
    end_managers = partial(static_pods.end_old_processes, CONTROLLER_MANAGER, managers)
    static_pods.replace(component, wanted["manifest"], trusted, wanted.get("duties", []), end_managers)
    if component in (APISERVER, ETCD):
        # These exit after 10 s without the API, and without them no Service gets endpoints and no rollout moves.
        static_pods.end_back_off(CONTROLLER_MANAGER)
        static_pods.end_back_off(SCHEDULER)


SUBJECTS = {each: Subject(each.name, each.title, partial(_activate, each)) for each in components.ALL}


def require_server(kubectl: Kubectl) -> None:
    """Wait until the API server is ready, or fail with its recent errors."""
    static_pods.read(APISERVER)  # a missing or doubled manifest would explain a server that is down
    if reason := commands.wait(kubectl.why_not_ready, DOWN_SECONDS, interval=1):
        raise PortsideError(
            f"this host is a control plane, but its API server is not ready after {timeouts.scaled(DOWN_SECONDS)} s: "
            f"{reason}\n"
            f"{static_pods.recent_errors(APISERVER)}\nSee `journalctl -u kubelet`."
        )


def converge(result: Plan, kubectl: Kubectl, change: Change, configuration: Json | None = None) -> None:
    """Plan the change as a transaction. The pod restarts only if it differs."""
    component, subject = change.component, SUBJECTS[change.component]
    manifest, pod = static_pods.read(component)
    configuration = configuration or kubeadm.cluster_configuration(kubectl)
    made = pod_design.design(component, kubeadm.local_tree(configuration), pod, change.request, change.supplied)
    result.report_overrides(made.overrides, change.on_override)
    new_pod = made.pod
    if change.proxy is not None:
        settings = pod_proxy.with_cluster_hosts(kubectl, change.proxy)
        new_pod = pod_proxy.applied(result, component, new_pod, settings, made.configuration)
    _report_hand_edits(result, component, made)

    old, new, edited = _file_states(change, made)
    is_stale = processes.named(component.program) and not static_pods.running_with(component, pod)
    if new_pod == pod and (edited or is_stale):
        new_pod = static_pod.with_next_revision(pod)
    if new_pod != pod:
        _check_restart(component, pod, made, change.supplied, change.allow_irreversible)
        if not change.allow_irreversible:
            require_keys_kept(pod, old["files"], made.pod, change.supplied)
        cause = (
            f"for the new content of {', '.join(edited)}" if edited else f"with {static_pods.manifest_path(component)}"
        )
        result.document(f"restart the {component.title} {cause}", pod, new_pod)
        if component in (APISERVER, ETCD):
            result.not_checked.append("the restarts of the controller manager and the scheduler that follow")
    to_store = made.configuration if change.is_stored else configuration
    changed_flags = set(static_pod.differing(flags_of(pod), flags_of(new_pod)))
    may_cure_admission = component == APISERVER and (
        bool(changed_flags & _ADMISSION_FLAGS) or proxy_model.variables(pod) != proxy_model.variables(new_pod)
    )
    undo, do = transaction.stored(result, config_maps.CLUSTER, configuration, to_store, is_tried=not may_cure_admission)
    if new_pod == pod:
        transaction.plan_commit(result, subject, {**new, **do})
        return
    if component == APISERVER:
        result.returns["restarted"] = True
    old = {**old, **undo, "manifest": manifest}
    duties = pod_health.working_duties(component, pod)
    if change.signs_kubelets and _KUBELET_CA_FLAG in changed_flags:  # the health check at the end tries it
        duties = [name for name in duties if name != pod_health.LOGS]
    new = {**new, **do, "manifest": documents.dump(new_pod), "duties": duties}
    transaction.plan(result, subject, old, new, one_way=_has_new_keys(pod, new_pod, edited))


def _file_states(change: Change, made: Design) -> tuple[State, State, list[str]]:
    """The old and the new state of the pod's input files, and the paths whose content changes.

    The claims hold each input as the pod last worked with it, as an edit on the host leaves no other way back.
    """
    record = claims.load(change.component.name)
    now = transaction.on_disk(made.inputs)
    written = {path: file for path, file in change.supplied.items() if file and path in made.inputs}
    wanted = {**now, **written}
    working = {**{path: now[path] for path in written if path in now}, **record.get("files", {})}
    edited = [
        path
        for path, file in wanted.items()
        if any(known[path]["text"] != file["text"] for known in (working, now) if path in known)
    ]
    old = State(files=working, watched=[path for path in working if path not in change.supplied], claims=record)
    return old, {"files": written, "claims": {**record, **change.claims, "files": wanted}}, edited


def _has_new_keys(pod: Json, new_pod: Json, edited: list[str]) -> bool:
    """Whether the change may add an encryption key of the user's.

    Such a change may not be safe to undo. Our own file comes in stages that each are.
    """
    old, new = (flags_of(each).get(encryption.FLAG) for each in (pod, new_pod))
    return new not in (None, [encryption.FILE]) and (old != new or bool(edited))


def _report_hand_edits(result: Plan, component: Component, made: Design) -> None:
    kept = flags_of(made.pod)
    found = drift.of_flags(component, kubeadm.node_name(), flags_of(made.generated), kept, None, complete=True)
    names = [each["name"] for each in found]
    if component == APISERVER:
        result.returns.update(
            args=masking.tree(kept), unmanaged=names, restarted=result.returns.get("restarted") is True
        )
    if found:
        advice = ", or make that exclusive" if component == APISERVER else ""
        result.warnings.append(
            f"The {component.title}'s manifest and kubeadm-config disagree on {', '.join(names)}. The manifest's are "
            f"kept, but an upgrade would drop them. Add them to {component.args_option}{advice}. "
            + " ".join(map(drift.sentence, found))
        )


def _check_restart(component: Component, pod: Json, made: Design, supplied: Supplied, allow_irreversible: bool) -> None:
    """Refuse a restart that would fail or do harm, while the old pod still runs."""
    old, new = flags_of(pod), flags_of(made.pod)
    flag_rules.check_change(component, old, new, allow_irreversible)
    if new != old:
        flag_check.check(component, new, container_of(pod)["image"])
    if component == APISERVER:
        _check_client_ca(made, supplied)
    etcd.require_health(but=kubeadm.node_name())


def require_keys_kept(pod: Json, working: Supplied, new_pod: Json, supplied: Supplied) -> None:
    """Refuse an encryption configuration that lacks a key of the working one."""

    def keys(each: Json, known: Supplied) -> set[tuple[str, ...]]:
        paths = [pod_files.on_host(each, path) or path for path in flags_of(each).get(encryption.FLAG, [])]
        with about(encryption.FLAG):
            return {key for path in paths for key in encryption.all_keys(pod_design.content(path, known))}

    if lost := sorted(name for name, *_ in keys(pod, working) - keys(new_pod, supplied)):
        raise PortsideError(
            f"the new encryption configuration lacks the key {', '.join(lost)}, and whatever is still encrypted with "
            "it could no longer be read. Keep the key, or set allow_irreversible: true."
        )


def _check_client_ca(made: Design, supplied: Supplied) -> None:
    for path in flags_of(made.pod).get("client-ca-file", [])[-1:]:
        source = pod_files.on_host(made.pod, path) or path
        if source in made.inputs and not expiry.is_own_ca(pod_design.content(source, supplied)):
            raise PortsideError(
                f"client-ca-file: {source} lacks the cluster's CA, so no kubelet or administrator could log in. "
                f"Append {kubeadm.CA} to it."
            )
