"""Run `kubeadm init`, or finish one that was interrupted."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..._host.control_plane import etcd, flag_check, static_pods
from ..._host.kube import key_pair
from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import ca, kubeadm
from ..._host.node import kubelet
from ..._host.system import commands, files, state, systemd, timeouts
from ..._model.base import masking
from ..._model.base.errors import PortsideError, about
from ..._model.base.values import Json, dig, merged, option
from ..._model.control_plane import components, encryption, flags, static_pod
from ..._model.control_plane.components import APISERVER, Component
from ..._model.kubeadm import cluster_ca, kubeadm_config
from ..._model.kubeadm.intent import Intent
from ..._model.kubeadm.kubeadm_config import CLUSTER, INIT, KUBE_PROXY, KUBELET, Configuration
from ..control_plane import control_plane, encrypt_secrets, pod_design, supplied_files
from ..control_plane.pod_change import Change
from ..control_plane.pod_design import Supplied
from ..lifecycle import restored_nodes
from ..membership import tokens
from ..plan import Action, Options, Plan
from ..ports import source_ports
from ..proxy import node_proxy
from . import add_on_config, cluster_kubelets

# The API server may well exit twice while etcd is slow to start.
_MOST_STARTS = 4
_ENDPOINT_SECONDS = 240


def plan(result: Plan, asked: Intent, complete: Configuration, options: Options, token: Json, node_ip: str) -> None:
    supplied = supplied_files.wanted(asked.files)
    changes = pod_changes(asked, options, supplied, encrypts=bool(options["encrypt_secrets"]))
    tree = kubeadm_config.for_init(complete, options["schedulable"], node_ip)
    if token:
        tree = merged(tree, {INIT: {"bootstrapTokens": [{"token": tokens.generate(), **token}]}})
    tree, pods = with_pods(result, tree, changes)

    if allowed := asked.node_ports.allowed or asked.flags(APISERVER).get(flags.NODE_PORT_RANGE, [None])[-1]:
        source_ports.converge(result, allowed)

    supplied_files.add(result, asked.files, supplied)
    supplied_files.update(result, supplied)
    if key_file := changes[APISERVER].supplied.get(encryption.FILE):
        result.change(f"write {encryption.FILE}", partial(files.write, encryption.FILE, key_file["text"], 0o600))
    resuming = state.load(state.INIT) is not None
    write_ca = plan_ca(result, options, tree, resuming)
    action = partial(_initialise, result, tree, pods, complete.fixed(), resuming, write_ca)
    shown = kubeadm_config.render(masking.tree(tree))
    result.change("finish kubeadm init" if resuming else "kubeadm init", action, after=shown)


def wanted_ca(options: Options, in_use: str | None, holder: str) -> dict[str, str] | None:
    """The parsed option cluster_ca. Fails if `holder`, such as "the backup", has another certificate `in_use`."""
    if given := option(options, "cluster_ca", key_pair.checked_ca):
        with about("cluster_ca"):
            cluster_ca.check_same(given, in_use, holder)
    return given


def plan_ca(result: Plan, options: Options, tree: Json, resuming: bool) -> Action:
    """Check the user's CA. Returns the step that writes it, with the cluster's ID, once the build is on record."""
    found = ca.certificate()
    given = None if state.has(state.RESTORE) else wanted_ca(options, found, "this host")
    if given:
        with about("cluster_ca"):
            cluster_ca.check_dates(given, resuming and bool(found), time.time())
            if commands.find("kubeadm"):
                ca.issue_for_apiserver(tree, cluster_ca.certificate(given), given["key"])
        result.change(f"write the CA to {kubeadm.CA}, with its key")

    def write() -> None:
        if not (resuming and found):
            ca.save_cluster_id(ca.new_cluster_id() if given or found else None)
        if given:
            ca.write(cluster_ca.certificate(given), given["key"])

    return write


def pod_changes(asked: Intent, options: Options, supplied: Supplied, encrypts: bool) -> dict[Component, Change]:
    """What the settings ask of each static pod of a new cluster."""
    changes = {each: control_plane.change_of(each, asked, options, supplied) for each in components.ALL}
    if encrypts:  # nothing is stored yet, so the server may write with the key at once
        keys = encryption.keys_of(files.read(encryption.FILE))
        changes[APISERVER] = encrypt_secrets.with_key_file(changes[APISERVER], keys, writing=True)
    return changes


def with_pods(result: Plan, tree: Json, changes: dict[Component, Change]) -> tuple[Json, dict[Component, Json]]:
    """The checked documents with all flags and mounts, and the pods that have flags of the user's."""
    has_kubeadm, policy, pods = commands.find("kubeadm"), changes[APISERVER].on_override, {}
    if has_kubeadm:
        kubeadm.validate(tree)
        if tree.get(KUBELET):
            cluster_kubelets.generate(result, tree, policy)
            _check_kubelet(tree)
        if tree.get(KUBE_PROXY) and not dig(tree, CLUSTER, "proxy", "disabled"):
            add_on_config.generate_kube_proxy(result, tree, policy)
    else:
        result.not_checked.append("the kubeadm configuration: kubeadm is not installed yet")
    for component, change in changes.items():
        if change.request == static_pod.Request({}):
            continue
        request = replace(change.request, exclusive=False)
        if has_kubeadm:
            made = pod_design.design(component, tree, None, request, change.supplied)
            result.report_overrides(made.overrides, policy)
            configuration = made.configuration
            if set(request.flags) - {flags.NODE_PORT_RANGE}:
                pods[component] = made.pod
        else:
            configuration = static_pod.configured(tree[CLUSTER], component, request)
        tree = {**tree, CLUSTER: configuration}
    if pods:
        result.not_checked.append("the flags: the images that can check them are not pulled yet")
    defaults = static_pod.Request({**flags.DEFAULTS, **static_pod.extra_flags(tree[CLUSTER], APISERVER)})
    return {**tree, CLUSTER: static_pod.configured(tree[CLUSTER], APISERVER, defaults)}, pods


def _check_kubelet(tree: Json) -> None:
    given = flags.from_extra_args(dig(tree, INIT, "nodeRegistration", "kubeletExtraArgs"))
    arguments = [f"--{name}={value}" for name, listed in given.items() for value in listed]
    kubelet.check(kubeadm_config.render({KUBELET: tree[KUBELET]}), arguments)


def _initialise(
    result: Plan, tree: Json, pods: dict[Component, Json], fixed: Json, resuming: bool, write_ca: Action
) -> None:
    warnings = result.returns["kubeadm_warnings"]
    must_pull = not kubeadm.has_images(tree)
    # containerd would repeat a wrong password for each image, and its errors do not name the proxy.
    registry_urls = node_proxy.registry_urls(dig(tree, CLUSTER, "imageRepository")) if must_pull else []
    obstacles = node_proxy.try_proxies(node_proxy.stored(), registry_urls)
    data = dig(tree, CLUSTER, "etcd", "local", "dataDir", default=etcd.DEFAULT_FOLDER)
    # After an interruption the preflight checks have passed once, and would trip over our own files and ports.
    first = ("config", "images", "pull") if resuming else ("init", "phase", "preflight")
    try:
        if must_pull or not resuming:
            warnings += kubeadm.run(kubeadm.tolerating_lost_found(tree, INIT, [data]), *first, timeout=1800)
    except PortsideError as error:
        raise PortsideError("\n".join([*obstacles, str(error)])) from None
    for component, pod in pods.items():
        result.warnings += flag_check.check(component, static_pod.flags_of(pod), static_pod.container_of(pod)["image"])

    state.save(state.INIT, {"finished": False, "fixed": fixed})
    write_ca()
    skipping = {INIT: {"skipPhases": ["preflight", *dig(tree, INIT, "skipPhases", default=[])]}}
    try:
        complete = kubeadm.with_timeouts(merged(tree, skipping), INIT)
        warnings += kubeadm.run(complete, "init", timeout=900, watch=_crash_watch())
    except PortsideError as error:
        raise PortsideError(_with_recent_errors(str(error))) from None
    if not dig(tree, INIT, "bootstrapTokens"):
        tokens.revoke_kubeadms(Kubectl(server=kubeadm.local_server()))
    _await_endpoint()
    if not state.has(state.RESTORE):
        add_on_config.probe_dns_sooner(Kubectl())
    restored_nodes.update_cluster()
    state.save(state.INIT, {"finished": True, "fixed": fixed})
    result.returns["ca_cert_hashes"] = [kubeadm.ca_hash()]


def _await_endpoint() -> None:
    """Wait for a load balancer to mark the new server up. Recent releases of kubeadm no longer do."""
    if reason := commands.wait(Kubectl().why_not_ready, _ENDPOINT_SECONDS, interval=1):
        raise PortsideError(
            f"the API server runs, but its endpoint {kubeadm.endpoint()} does not answer after "
            f"{timeouts.scaled(_ENDPOINT_SECONDS)} s: {reason}\n"
            f"Have the load balancer pass that port on to {kubeadm.local_server()}, and run again."
        )


def _with_recent_errors(message: str) -> str:
    errors = static_pods.recent_errors(APISERVER) or kubelet.recent_errors()
    if errors and errors in message:  # the crash watch has quoted them
        return message
    return f"{message}\nRecent errors of the API server or the kubelet:\n{errors}"


def _crash_watch() -> Callable[[], None]:
    """A function that raises once the kubelet or a pod keeps crashing.

    kubeadm would wait four minutes, and not say why.
    """
    earlier = {each: set(static_pods.logs(each)) for each in components.ALL}
    starts: dict[Component, set[Path]] = {each: set() for each in components.ALL}
    kubelet_starts = set()

    def watch() -> None:
        kubelet_starts.add(systemd.show(kubelet.UNIT, "NRestarts"))
        if len(kubelet_starts) >= _MOST_STARTS:
            raise PortsideError(f"the kubelet keeps exiting with: {kubelet.recent_errors()}")
        for component, seen in starts.items():
            seen.update(set(static_pods.logs(component)) - earlier[component])
            if len(seen) >= timeouts.scaled(_MOST_STARTS):  # on a slow host, they also exit for lost leases
                raise PortsideError(f"the {component.title} keeps exiting with: {static_pods.recent_errors(component)}")

    return watch
