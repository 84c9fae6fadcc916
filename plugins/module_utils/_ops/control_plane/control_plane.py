"""Bring a running control plane into line. Every part is checked before the first one changes."""

from __future__ import annotations

from functools import partial

from ..._host.control_plane import static_pods
from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import claims, kubeadm
from ..._host.node import kubelet
from ..._host.system import files, state
from ..._model.base.values import Json, dig
from ..._model.control_plane import components
from ..._model.control_plane.components import APISERVER, Component
from ..._model.control_plane.static_pod import Request
from ..._model.kubeadm import intent
from ..._model.kubeadm.intent import Intent
from ..._model.kubeadm.kubeadm_config import KUBE_PROXY, KUBELET
from ..._model.node import serving_requests
from ..._model.proxy.proxy import ProxySettings
from ..kubeadm import add_on_config, cert_sans, cluster_kubelets
from ..node import kubelet_config
from ..plan import Options, Plan
from ..ports import port_range
from . import encrypt_secrets, pod_change, pod_proxy, supplied_files, workloads
from .pod_design import Supplied

# In the order in which interrupted changes are undone: each needs those before it.
SUBJECTS = (
    cert_sans.SUBJECT,
    *pod_change.SUBJECTS.values(),
    kubelet_config.SUBJECT,
    add_on_config.PROXY.subject,
    add_on_config.DNS.subject,
    workloads.SUBJECT,
)


def converge(
    result: Plan, kubectl: Kubectl, asked: Intent, options: Options, proxied: pod_proxy.Wanted, configuration: Json
) -> None:
    """Plan every part of a running control plane, in the order in which they may change."""
    policy, given = options["on_override"], asked.configuration.tree
    tree = {
        **kubeadm.local_tree(configuration),
        **{kind: given[kind] for kind in (KUBELET, KUBE_PROXY) if kind in given},
    }
    supplied = supplied_files.wanted(asked.files)
    supplied_files.add(result, asked.files, supplied)

    # Rollouts come first: after the API server was away, the controller manager may take a while to lead again.
    if proxied:
        pod_proxy.converge_kube_proxy(result, kubectl)
    if asked.has_config:
        add_on_config.converge_kube_proxy(result, kubectl, tree, policy)
    if (corefile := asked.configuration.get("corefile")) is not None:
        add_on_config.converge_corefile(result, kubectl, tree, corefile, policy)
    cert_sans.converge(result, configuration, asked.cert_sans)

    for component in components.ALL:
        change = change_of(component, asked, options, supplied, proxied.get(component))
        if component == APISERVER:
            server = partial(
                encrypt_secrets.converge, result, kubectl, change, configuration, options["encrypt_secrets"]
            )
            port_range.converge(result, kubectl, asked.node_ports, change.request, server)
        elif _is_concerned(change):
            pod_change.converge(result, kubectl, change, configuration)
    result.then(pod_proxy.remove_unused_ca_files)
    supplied_files.update(result, supplied)
    if asked.has_config:
        cluster_kubelets.converge(result, kubectl, tree, policy)
    supplied_files.drop(result, asked.files)
    result.then(partial(claims.save, claims.SETTINGS_PART, {"revision": asked.revision()}))


def change_of(
    component: Component, asked: Intent, options: Options, supplied: Supplied, proxy: ProxySettings | None = None
) -> pod_change.Change:
    """The change that the settings ask of this pod.

    What an earlier call set and this one lacks is removed, unless the whole option is omitted.
    """
    record, entries = claims.load(component.name), asked.pods[component]
    settled = {kind: intent.update_claims(record.get(kind, {}), by_source) for kind, by_source in entries.items()}
    request = Request(
        flags=asked.flags(component),
        remove=settled["flags"][0],
        exclusive=component == APISERVER and options["apiserver_args_exclusive"],
        volumes=list(intent.wanted(entries["volumes"]).values()),
        remove_volumes=settled["volumes"][0],
        envs=list(intent.wanted(entries["envs"]).values()),
        remove_envs=settled["envs"][0],
    )
    owned = {kind: kept for kind, (_, kept) in settled.items()}
    signs = dig(asked.configuration.tree, KUBELET, serving_requests.FIELD) and not kubelet.has_signed_certificate()
    policies = options["allow_irreversible"], options["on_override"]
    return pod_change.Change(component, request, owned, proxy, supplied, *policies, signs_kubelets=bool(signs))


def _is_concerned(change: pod_change.Change) -> bool:
    """Whether this pod is ours to converge.

    On somebody else's cluster, one of which nothing is asked is not even read.
    """
    if change.request != Request({}):
        return True
    is_ours = state.load(state.INIT) is not None
    return (is_ours or change.proxy is not None) and files.exists(static_pods.manifest_path(change.component))
