"""Take a node out of its cluster, and remove only what that cluster left. Its programs, images and proxy stay."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path

from ..._addons import registry
from ..._addons.bridge import configuration as bridge
from ..._host.control_plane import etcd, static_pods
from ..._host.kubeadm import ca, claims, kubeadm
from ..._host.node import cni_files, kubelet
from ..._host.releases import programs
from ..._host.system import commands, files, ipvs, network, processes, state, systemd
from ..._model.base.values import dig
from ..._model.control_plane import components, encryption, pod_files, pod_proxy
from ..._model.kubeadm.kubeadm_config import CLUSTER
from ..control_plane import floating_address
from ..node import containerd
from ..plan import Plan

_CLUSTER_PATHS = (
    *map(str, cni_files.CONFIGURATIONS.values()),
    *programs.POD_NETWORK_PLUGINS,
    *registry.of_all("paths"),
    *("/var/lib/kubelet", "/var/log/pods", "/var/log/containers"),
    str(kubeadm.FOLDER / "tmp"),
    pod_proxy.CA_FOLDER,
)
_MANIFESTS = [static_pods.manifest_path(each) for each in components.ALL]
_OURS_AMONG_CERTIFICATES = (Path(encryption.FILE), Path(encryption.KEPT_FILE), kubeadm.CA.with_name(ca.ID_NAME))
_RECORDS = (
    *(state.CHECKPOINT, state.UPGRADE, state.RESTORE, state.RENEWAL, state.KUBELET_RENEWAL),
    *(state.JOIN, state.INIT, state.RESET),
)


def plan(result: Plan) -> None:
    floating_address.remove(result)
    if has_run_kubeadm():
        leave_cluster(result)
    result.then(_forget)


def has_run_kubeadm() -> bool:
    """Whether kubeadm has run on this host.

    If not, a kubelet's folders and a pod network here are another program's.
    """
    records = map(state.path_of, (state.INIT, state.JOIN, state.RESTORE, state.RESET))
    return any(map(files.exists, (kubeadm.KUBELET_KUBECONFIG, kubeadm.CA, *_MANIFESTS, *records)))


def etcd_folder() -> str | None:
    """Where this cluster's etcd keeps its data on this host. None on a worker, whatever /var/lib/etcd holds."""
    if etcd.is_local():
        return etcd.flag("data-dir") or etcd.DEFAULT_FOLDER
    for name in (state.RESET, state.RESTORE):
        if folder := dig(state.load(name), "etcd_folder"):
            return str(folder)
    record = state.load(state.INIT)
    if record is None or any(path.startswith(f"{CLUSTER}.etcd.external") for path in record["fixed"]):
        return None
    return str(record["fixed"].get(f"{CLUSTER}.etcd.local.dataDir", etcd.DEFAULT_FOLDER))


def leave_cluster(result: Plan) -> None:
    """Run `kubeadm reset`, and remove what it leaves.

    What is ours goes on record first, as the files that show it are among the first to go.
    """
    record = state.load(state.RESET) or {"networks": cni_files.network_names(), "kept": []}
    folder, theirs = etcd_folder(), _files_of_others()
    record.update(etcd_folder=folder, kept=sorted({*record["kept"], *theirs}))
    for path in theirs:
        result.then(partial(_set_aside, path))
    result.then(partial(state.save, state.RESET, record))
    if folder and files.exists(Path(folder, "member")):
        result.change(f"delete etcd's data in {folder}")
    result.change("kubeadm reset: stop every pod, and delete the pods' data and kubeadm's files", _kubeadm_reset)
    if folder:
        result.then(partial(files.remove, Path(folder, "member")))
        result.then(partial(files.prune, folder))
    for path in record["kept"]:
        result.then(partial(_put_back, path))
    result.then(partial(systemd.stop, bridge.UNIT))
    _plan_network(result, record["networks"])
    for path in _CLUSTER_PATHS:
        plan_removal(result, path)
    if files.exists(cni_files.STATE_FOLDER):
        summary = f"remove the pod network's addresses from {cni_files.STATE_FOLDER}"
        result.change(summary, partial(cni_files.forget_networks, record["networks"]))


def plan_removal(result: Plan, path: str) -> None:
    """Remove the path, after unmounting what is mounted inside it. A link to a folder stays, and that is emptied."""
    is_link = files.is_folder(path) and files.link_target(path) is not None

    def remove() -> None:
        # A volume that is still mounted holds somebody's data. If it does not let go, we stop.
        for point in files.mounts_below(path):
            commands.run("umount", point)
        (files.empty if is_link else files.remove)(path)

    if files.is_taken(path):
        result.change(f"{'empty' if is_link else 'remove'} {path}", remove)


def _files_of_others() -> list[str]:
    """The user's static pods and certificates in the folders that `kubeadm reset` empties."""
    found = [path for top in (kubeadm.MANIFESTS, kubeadm.CA.parent) for path in files.matching(top, "**/*")]
    return [
        str(path)
        for path in filter(files.is_file, found)
        if path not in (*_MANIFESTS, *_OURS_AMONG_CERTIFICATES)
        and (path.is_relative_to(kubeadm.MANIFESTS) or not pod_files.is_kubeadms(str(path)))
    ]


def _aside(path: str) -> Path:
    return state.FOLDER / "kept" / path.lstrip("/")


def _set_aside(path: str) -> None:
    state.make_folder()
    files.copy(path, _aside(path))


def _put_back(path: str) -> None:
    if files.is_taken(_aside(path)):
        files.copy(_aside(path), Path(path))


def _kubeadm_reset() -> None:
    if commands.find("containerd") and not systemd.is_active(containerd.UNIT):
        systemd.restart(containerd.UNIT)  # kubeadm stops the containers through it
    if commands.find("kubeadm"):  # a reset that was interrupted may have removed it, once it was through with it
        # Its phase for etcd empties /var/lib/etcd on any host. With a kubeconfig, it would wait for the API server.
        phases = ("--skip-phases=remove-etcd-member", "--kubeconfig=/nonexistent")
        commands.run("kubeadm", "reset", "--force", *phases, timeout=600)
    elif kubeadm.is_member():
        commands.require("kubeadm")
    systemd.stop(kubelet.UNIT)
    systemd.stop("kubepods.slice")  # kubeadm leaves the cgroup of each pod


def _plan_network(result: Plan, networks: list[str]) -> None:
    for name in dict.fromkeys(registry.of_all("interfaces")):
        if name in network.links():
            result.change(f"remove the interface {name}", partial(network.delete_link, name))
    for add_on in (each for each in registry.ADD_ONS.values() if any(map(files.exists, each.paths))):
        for name in sorted(set(add_on.addressed_interfaces) & set(network.links())):
            result.change(f"remove the addresses of {name}", partial(network.delete_addresses, name))
        for protocol, daemon in add_on.route_protocols.items():
            result.change(f"remove the routes of {add_on.title}", partial(_remove_routes, protocol, daemon))
        listed = files.read(add_on.networks_file) if add_on.networks_file else None
        for cidr in re.findall(r"(?m)^\w+_NETWORK=(\S+)", listed or ""):
            result.change(f"remove the routes into {cidr}", partial(network.delete_routes_into, cidr))
    for destination in network.routes(bridge.ROUTE_PROTOCOL):
        action = partial(network.delete_route, destination, bridge.ROUTE_PROTOCOL)
        result.change(f"remove the route to {destination}", action)
    for table in network.cluster_tables():
        result.change(f"remove the nftables table {table}", partial(network.delete_table, table))
    if network.cluster_rules(networks):
        result.change("remove the cluster's packet-filter rules")
    result.then(partial(network.remove_cluster_rules, networks))
    if ipvs.has_interface():
        _plan_ipvs(result)


def _plan_ipvs(result: Plan) -> None:
    if missing := ipvs.missing_programs():
        result.warnings.append(f"kube-proxy's IPVS rules stay until the next boot, as the host has no {missing[0]}.")
    else:
        result.change("remove kube-proxy's virtual servers", ipvs.remove_virtual_servers)
        result.change("remove kube-proxy's IP sets", ipvs.remove_sets)
    result.change(f"remove the interface {ipvs.INTERFACE}", partial(network.delete_link, ipvs.INTERFACE))


def _remove_routes(protocol: str, daemon: str) -> None:
    """Remove that protocol's routes, unless its daemon still runs. The pods are gone, so that is the host's own."""
    if not processes.named(daemon):
        network.delete_routes(protocol)


def _forget() -> None:
    """Delete our records of the cluster.

    The files of control_plane_files stay, and so does the record of what they replaced.
    """
    claims.forget_all(but=claims.FILES_PART)
    for path in (*state.unfinished_changes(), _aside("/")):
        files.remove(path)
    for name in _RECORDS:
        state.forget(name)
