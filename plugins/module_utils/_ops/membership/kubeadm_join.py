"""Join this host to a cluster as a worker or as a further control plane."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..._host.control_plane import etcd, static_pods
from ..._host.kubeadm import ca, kubeadm
from ..._host.node import kubelet, this_node
from ..._host.system import commands, files, network, state, systemd
from ..._model.base import addresses, masking, values
from ..._model.base.errors import PortsideError, remove_node_command
from ..._model.base.values import Json, dig, merged, nest, option
from ..._model.control_plane.components import APISERVER
from ..._model.kubeadm import kubeadm_config
from ..._model.kubeadm.kubeadm_config import CLUSTER, JOIN, JOIN_FIELDS, Configuration
from ..._model.node import kubelet_rules, labels_and_taints, node_labelling
from ..._model.proxy.proxy import ProxySettings
from ..._model.releases import version_checks
from ..hardening import file_modes
from ..node import node_kubelet, node_name
from ..plan import Options, Plan
from ..proxy import node_proxy
from . import handover


def plan(options: Options) -> Plan:
    asked = kubeadm_config.declare(options, JOIN_FIELDS)
    is_control_plane = dig(asked.tree, JOIN, "controlPlane") is not None or bool(options["control_plane"])
    if is_control_plane and options["control_plane"] is False:
        raise PortsideError("control_plane is false, but a certificate key or controlPlane is given. Keep one.")
    name, interface = this_node.identity(
        asked.get("node_name"), option(options, "node_address", addresses.node_address)
    )
    role = this_node.role()
    if role not in (None, "control_plane" if is_control_plane else "worker"):
        has = {"worker": "a worker", "control_plane": "a control plane"}.get(role or "", "an unfinished control plane")
        wanted = "a control plane" if is_control_plane else "a worker"
        raise PortsideError(f"this host is {has}. To join it as {wanted}, first run {remove_node_command()}.")
    if this_node.is_joining_control_planes() and not is_control_plane:
        raise PortsideError(
            f"this host has begun to join as a control plane. Finish that, or run {remove_node_command()}."
        )
    cluster_id = option(options, "cluster_id", values.line)
    has_other_ca = role and asked.get("ca_cert_hashes") and kubeadm.ca_hash() not in asked.get("ca_cert_hashes")
    if has_other_ca or (role and cluster_id and ca.cluster_id() not in (None, cluster_id)):
        raise PortsideError(
            f"this host belongs to another cluster, at {kubeadm.endpoint()}. First run portside.k8s.remove_node there."
        )

    result = Plan(returns={"node_name": name, "kubeadm_warnings": []}, warnings=kubelet_rules.warnings(asked.tree))

    def cluster_entries(settings: ProxySettings) -> list[str]:
        configuration = kubeadm.cluster_configuration(kubelet.own_kubectl()) if this_node.role() else {}
        networking = configuration.get("networking", {})
        cidrs = (networking.get("podSubnet"), networking.get("serviceSubnet"))
        endpoint = kubeadm.endpoint() or asked.get("endpoint")
        return node_proxy.cluster_entries(settings, name, interface, endpoint, cidrs, networking.get("dnsDomain"))

    def store_proxy(inner: Plan, check_urls: Sequence[str] = ()) -> None:
        node_proxy.converge_for_kubeadm(inner, options, cluster_entries, check_urls)

    store_proxy(result, node_proxy.registry_urls(None))
    if role is None:
        given = option(options, "handover", handover.parse) if is_control_plane else None
        if given:
            handover.plan_files(result, given)
        if is_control_plane:
            own = nest((JOIN, "controlPlane", "localAPIEndpoint", "advertiseAddress"), interface.address)
            asked = Configuration(merged(own, asked.tree), JOIN_FIELDS)
        if taints := option(options, "taints", labels_and_taints.taints):
            asked = _with_taints(asked, taints, is_control_plane)
        result.then(partial(ca.save_cluster_id, cluster_id))
        _plan_join(result, asked.with_defaults({"node_name": name}), interface, given)
        if taints or kubelet.own_fields():  # both are recorded on the Node
            result.then(kubelet.await_registration)
        if taints:
            result.then(partial(_claim_taints, name, taints))
        result.replan(node_name.converge)
        result.replan(file_modes.protect_kubelet_file)
        result.replan(node_kubelet.annotate)
        result.replan(store_proxy)  # only a member may read the cluster's CIDRs
    return result


def _with_taints(asked: Configuration, taints: list[Json], is_control_plane: bool) -> Configuration:
    """The configuration with these taints added.

    Naming any would take away the one that kubeadm gives a control plane.
    """
    path = (JOIN, "nodeRegistration", "taints")
    usual = dig(asked.tree, *path, default=[kubeadm_config.CONTROL_PLANE_TAINT] if is_control_plane else [])
    return asked.overlaid(
        nest(path, list({labels_and_taints.taint_name(each): each for each in (*usual, *taints)}.values()))
    )


def _claim_taints(name: str, taints: list[Json]) -> None:
    """Record the taints as ours on the Node, unless it has a record.

    node_marks would take them for somebody else's, and never remove them.
    """
    ours = f"{node_labelling.OUR_TAINTS}={','.join(sorted(map(labels_and_taints.taint_name, taints)))}"
    kubelet.own_kubectl().run("annotate", "node", name, ours, check=False)


def _plan_join(result: Plan, asked: Configuration, interface: network.Interface, given: Json | None) -> None:
    tree = kubeadm.with_timeouts(kubeadm_config.for_join(asked, interface.node_ip), JOIN)
    is_control_plane = "controlPlane" in tree[JOIN]
    data = dig(given, "fixed", f"{CLUSTER}.etcd.local.dataDir", default=etcd.DEFAULT_FOLDER)
    tree = kubeadm.tolerating_lost_found(tree, JOIN, [data, str(kubeadm.MANIFESTS)])
    # A dry run has no credentials, as making them would be a change.
    needed = () if dig(tree, JOIN, "discovery", "file") else ("endpoint", "token")
    missing = [name for name in needed if not asked.get(name)]
    if missing or not commands.find("kubeadm"):
        result.not_checked.append("the kubeadm configuration: kubeadm or the join credentials are not there yet")
    else:
        version_checks.check(kubeadm.version(), {}, tree)
        kubeadm.validate(tree)

    def join() -> None:
        if missing:
            raise PortsideError(f"joining needs {' and '.join(missing)}. The join_credentials module makes them.")
        endpoint = asked.get("endpoint")
        if endpoint and (reason := commands.wait(lambda: network.why_closed(*addresses.split_host_port(endpoint)), 10)):
            raise PortsideError(f"endpoint: this host cannot connect to {endpoint}: {reason}.")
        if is_control_plane and not (asked.get("certificate_key") or kubeadm.has_ca_key()):
            raise PortsideError("a control plane needs certificate_key. The join_credentials module makes one.")
        result.returns["kubeadm_warnings"] = (_join_control_planes if is_control_plane else _join_workers)(tree)
        if given:
            handover.adopt(given, asked.get("node_name"), interface.address)
        state.forget(state.JOIN)

    result.change("kubeadm join", join, after=kubeadm_config.render(masking.tree(tree)))


def _join_workers(tree: Json) -> list[str]:
    if state.load(state.JOIN) is not None:  # what our own interrupted join left would fail the preflight checks
        systemd.stop(kubelet.UNIT)
        files.remove(kubeadm.BOOTSTRAP_KUBECONFIG)
        files.remove(kubeadm.CA)
    elif not files.exists(kubeadm.CA):
        state.save(state.JOIN, {})
    return kubeadm.run(tree, "join", timeout=900)


def _join_control_planes(tree: Json) -> list[str]:
    """Run `kubeadm join` for a control plane.

    An interrupted join is continued and never wiped, as its etcd member may already count for the quorum.
    """
    warnings, skipped = [], ["preflight", *dig(tree, JOIN, "skipPhases", default=[])]
    if not this_node.is_joining_control_planes():
        warnings = kubeadm.run(tree, "join", "phase", "preflight", timeout=1800)
        state.save(state.JOIN, {"control_plane": True})
    elif files.exists(kubeadm.KUBELET_CERTIFICATE):
        skipped += ["check-etcd", "kubelet-start", "kubelet-wait-bootstrap", "control-plane-prepare/kubeconfig"]
        systemd.restart(kubelet.UNIT)
    else:
        # The kubelet writes its kubeconfig before it has a certificate, and the token that it asks with may be gone.
        skipped += ["check-etcd"]
        systemd.stop(kubelet.UNIT)
        files.remove(kubeadm.KUBELET_KUBECONFIG)
    try:
        warnings += kubeadm.run(merged(tree, {JOIN: {"skipPhases": skipped}}), "join", timeout=900)
    except PortsideError as error:
        raise PortsideError(f"{error}\n{static_pods.recent_errors(APISERVER)}".strip()) from None
    files.remove(kubeadm.BOOTSTRAP_KUBECONFIG)
    return warnings
