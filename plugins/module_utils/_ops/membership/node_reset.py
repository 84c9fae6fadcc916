"""Take a node out of its cluster and remove what we put on it."""

from __future__ import annotations

from functools import partial

from ..._addons import registry
from ..._host.control_plane import etcd
from ..._host.kubeadm import kubeadm
from ..._host.node import kubelet
from ..._host.releases import programs
from ..._host.system import files, importer, lock, state, systemd
from ..._model.base import units
from ..._model.base.errors import remove_node_command
from ..._model.control_plane import encryption, quorum
from .. import firewall
from ..control_plane import floating_address, supplied_files
from ..hardening import file_modes
from ..node import (
    containerd,
    debugging,
    hosts_entry,
    image_import,
    kernel,
    node_kubelet,
    packet_rules,
    registry_mirrors,
    swap,
)
from ..plan import Options, Plan
from ..ports import source_ports
from ..proxy import node_proxy
from . import node_clear

_FOLDERS_IF_EMPTY = (
    *("/etc/kubernetes/manifests", "/etc/kubernetes/pki", "/etc/kubernetes", "/etc/containerd"),
    *("/usr/libexec/kubernetes/kubelet-plugins/volume/exec", "/usr/libexec/kubernetes/kubelet-plugins/volume"),
    *("/usr/libexec/kubernetes/kubelet-plugins", "/usr/libexec/kubernetes"),
    *(units.CNI_FOLDER, "/etc/cni", units.CNI_BIN, "/opt/cni", str(containerd.REVISION_DROP_IN.parent)),
)


def plan(options: Options) -> Plan:
    """Plan the reset. The record of what is ours goes last, so that an interrupted reset can be run again."""
    result = Plan()
    own_containerd = "containerd" in programs.installed()
    floating_address.remove(result)
    if options["leave_etcd"] and etcd.is_local():
        _leave_etcd(result)
    if node_clear.has_run_kubeadm():
        node_clear.leave_cluster(result)
    elif not files.exists(state.FOLDER):
        hosts_entry.remove(result)
        result.then(lock.remove)
        return result  # neither a member nor prepared by us

    packet_rules.remove(result)
    if not own_containerd:
        image_import.unpin(result)
    _plan_services(result, own_containerd)
    firewall.remove(result)
    if own_containerd:
        _plan_containerd_data(result)
    _plan_programs(result)
    supplied_files.drop(result, [])
    result.remove(encryption.KEPT_FILE)
    file_modes.give_back(result)
    debugging.remove(result)
    node_kubelet.remove(result)
    for path in kernel.FILES:
        result.remove(path)
    source_ports.remove(result)
    swap.allow(result)
    hosts_entry.remove(result)

    result.change("remove the proxy settings")
    result.replan(node_proxy.remove)  # only now is it known which services still run
    result.remove(state.FOLDER)
    result.then(_tidy)
    result.then(lock.remove)
    result.then(result.returns.clear)
    return result


def _leave_etcd(result: Plan) -> None:
    """Remove this host's etcd member. One that only stops still counts against the quorum of the others."""
    name, members = kubeadm.node_name(), etcd.members_if_known()
    if not quorum.has_quorum(members):
        result.warnings.append(
            f"etcd cannot serve, so {name} may stay its member. {remove_node_command(name)} takes it out."
        )
    elif len(members) > 1:
        quorum.check_removal(members, [name])
        for member in (each for each in members if each["name"] == name):
            result.change(f"remove the etcd member {name}", partial(etcd.remove, member))


def _plan_services(result: Plan, own_containerd: bool) -> None:
    of_add_ons = [f"{name}.service" for name in registry.of_all("units")]
    for unit in (kubelet.UNIT, *of_add_ons, *([containerd.UNIT] if own_containerd else [])):
        if units.is_ours(files.read(systemd.UNITS / unit)):
            result.stop_and_disable(unit)
            result.give_back(systemd.UNITS / unit)
    result.remove(containerd.REVISION_DROP_IN)
    result.remove(containerd.LIMITS_DROP_IN)
    registry_mirrors.converge(result, {})
    if result.give_back(containerd.CONFIGURATION) and not own_containerd:
        result.change(f"restart {containerd.UNIT}", partial(systemd.restart, containerd.UNIT))


def _plan_containerd_data(result: Plan) -> None:
    if names := containerd.other_namespaces():
        result.warnings.append(
            f"{containerd.DATA_FOLDER} stays, as other programs have images or containers there, in containerd's "
            f"namespace {', '.join(names)}. Install a containerd to use them again, or delete that folder."
        )
        return
    for path in ("/run/containerd", containerd.DATA_FOLDER, "/opt/containerd"):
        node_clear.plan_removal(result, path)


def _plan_programs(result: Plan) -> None:
    """Remove the programs that we installed, and put back those that they replaced.

    It comes after the removal of the pod network's own plugins, and before that of the stored state.
    """
    for path in programs.installed_files():
        if state.has_backup(path):
            result.change(f"restore {path}")
        elif files.is_taken(path):
            result.change(f"remove {path}")
    if programs.installed_files():
        result.then(programs.uninstall)
    for path in filter(state.has_backup, programs.POD_NETWORK_PLUGINS):
        # The copy stays, as a reset that is run again removes these paths again.
        result.change(f"restore {path}", partial(state.copy_back, path))


def _tidy() -> None:
    for folder in _FOLDERS_IF_EMPTY:
        files.prune(folder)
    files.remove(importer.FOLDER)
    systemd.reload()
