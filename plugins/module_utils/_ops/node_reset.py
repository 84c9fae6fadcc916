"""Take a node out of its cluster and remove what we put on it."""

from __future__ import annotations

import os
from functools import partial

from .._host import (
    cni_files,
    commands,
    etcd,
    files,
    kubeadm,
    kubelet,
    lock,
    network,
    programs,
    state,
    systemd,
    this_node,
)
from .._model import bridge, pod_proxy, quorum, units
from .._model.errors import PortsideError
from .._model.units import CNI_FOLDER
from . import (
    containerd,
    firewall,
    floating_address,
    hosts_entry,
    kernel,
    node_proxy,
    registry_mirrors,
    services,
    source_ports,
    supplied_files,
)
from .plan import Options, Plan

_LINKS = (bridge.INTERFACE, "flannel.1", "flannel-v6.1", "vxlan.calico", "vxlan-v6.calico")
CLUSTER_PATHS = (
    *(f"{CNI_FOLDER}/{name}" for name in (*cni_files.NAMES.values(), "calico-kubeconfig")),
    *(f"{units.CNI_BIN}/{name}" for name in ("flannel", "calico", "calico-ipam")),
    *("/var/lib/calico", "/var/log/calico"),
    *("/var/lib/cni", "/run/flannel", "/var/lib/kubelet", "/var/log/pods", "/var/log/containers"),
    str(kubeadm.FOLDER / "tmp"),
    pod_proxy.CA_FOLDER,
)
_FOLDERS_IF_EMPTY = (
    *("/etc/kubernetes/manifests", "/etc/kubernetes/pki", "/etc/kubernetes", "/var/lib/etcd", "/etc/containerd"),
    *("/usr/libexec/kubernetes/kubelet-plugins/volume/exec", "/usr/libexec/kubernetes/kubelet-plugins/volume"),
    *("/usr/libexec/kubernetes/kubelet-plugins", "/usr/libexec/kubernetes"),
    *(CNI_FOLDER, "/etc/cni", units.CNI_BIN, "/opt/cni", str(containerd.REVISION_DROP_IN.parent)),
)


def plan(options: Options) -> Plan:
    """The record of what is ours goes last, so that an interrupted reset can be run again."""
    result = Plan()
    own_containerd = "containerd" in programs.installed()
    floating_address.remove(result)
    if options["leave_etcd"] and etcd.is_local():
        _leave_etcd(result)
    if has_run_kubeadm():
        result.change("kubeadm reset", kubeadm_reset)
    elif not state.FOLDER.exists():
        hosts_entry.remove(result)
        result.then(lock.remove)
        return result  # neither a member nor prepared by us

    _plan_services(result, own_containerd)
    plan_network(result)
    firewall.remove(result)
    for path in CLUSTER_PATHS:
        plan_removal(result, path)
    if own_containerd:
        for path in ("/run/containerd", "/var/lib/containerd", "/opt/containerd"):
            plan_removal(result, path)
    for path in programs.installed_files():
        result.remove(path)
    supplied_files.drop(result, [])
    result.remove(kernel.MODULES_FILE)
    result.remove(kernel.SYSCTL_FILE)
    source_ports.remove(result)
    kernel.allow_swap(result)
    hosts_entry.remove(result)

    result.change("remove the proxy settings")
    result.replan(node_proxy.remove)  # only now is it known which services still run
    result.remove(state.FOLDER)
    result.then(_tidy)
    result.then(lock.remove)
    result.then(result.result.clear)
    return result


def has_run_kubeadm() -> bool:
    return bool(this_node.role() or kubeadm.CA.exists() or files.holds_something(kubeadm.MANIFESTS))


def _leave_etcd(result: Plan) -> None:
    """A member that only stops still counts against the quorum of the others."""
    name = kubeadm.node_name()
    try:
        members = etcd.members()
    except PortsideError:
        members = []
    if not quorum.is_kept(members):
        result.warnings.append(f"etcd cannot serve, so {name} may stay its member. remove_node.yml takes it out.")
    elif len(members) > 1:
        quorum.check_removal(members, [name])
        for member in (each for each in members if each["name"] == name):
            result.change(f"remove the etcd member {name}", partial(etcd.remove, member))


def kubeadm_reset() -> None:
    if commands.find("containerd") and not systemd.is_active(containerd.UNIT):
        systemd.restart(containerd.UNIT)  # kubeadm stops the containers through it
    # With a kubeconfig, kubeadm would first wait for an API server that is being reset too.
    commands.run("kubeadm", "reset", "--force", "--kubeconfig=/nonexistent", timeout=600)
    systemd.stop("kubepods.slice")  # kubeadm leaves the cgroup of each pod


def _plan_services(result: Plan, own_containerd: bool) -> None:
    for unit in (kubelet.UNIT, bridge.UNIT, *([containerd.UNIT] if own_containerd else [])):
        if units.is_ours(files.read(systemd.UNITS / unit)):
            services.stop_and_disable(result, unit)
            result.remove(systemd.UNITS / unit)
    result.remove(containerd.REVISION_DROP_IN)
    registry_mirrors.converge(result, {})
    if result.give_back(containerd.CONFIGURATION) and not own_containerd:
        result.change(f"restart {containerd.UNIT}", partial(systemd.restart, containerd.UNIT))


def plan_network(result: Plan) -> None:
    for name in _LINKS:
        if name in network.links():
            result.change(f"remove the interface {name}", partial(network.delete_link, name))
    for destination in network.routes(bridge.ROUTE_PROTOCOL):
        action = partial(network.delete_route, destination, bridge.ROUTE_PROTOCOL)
        result.change(f"remove the route to {destination}", action)
    for table in network.cluster_tables():
        result.change(f"remove the nftables table {table}", partial(network.delete_table, table))
    if network.cluster_rules():
        result.change("remove the cluster's packet-filter rules")
    result.then(network.remove_cluster_rules)


def plan_removal(result: Plan, path: str) -> None:
    def remove() -> None:
        # A volume that is still mounted holds somebody's data. If it does not let go, we stop.
        for point in files.mounts_below(path):
            commands.run("umount", point)
        files.remove(path)

    if os.path.lexists(path):
        result.change(f"remove {path}", remove)


def _tidy() -> None:
    for folder in _FOLDERS_IF_EMPTY:
        files.prune(folder)
    systemd.reload()
