"""Make a backup the data of this host, from which kubeadm_init then builds the control plane."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from ..._host.control_plane import etcd
from ..._host.kubeadm import kubeadm
from ..._host.lifecycle import backup_data
from ..._host.node import this_node
from ..._host.system import files, network, state
from ..._model.base import addresses
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig, option
from ..._model.kubeadm import kubeadm_config
from ..._model.kubeadm.kubeadm_config import CLUSTER, INIT_FIELDS
from ..control_plane import supplied_files
from ..membership import node_clear
from ..plan import Options, Plan


def plan(options: Options) -> Plan:
    result, tree = Plan(), kubeadm_config.declare(options, INIT_FIELDS).tree
    data = Path(dig(tree, CLUSTER, "etcd", "local", "dataDir", default=etcd.DEFAULT_FOLDER))
    if options["stage"] == "clear":
        if options["control_plane"]:
            _refuse_foreign_data(data)
        node_clear.plan(result)
    elif options["stage"] == "unpack":
        # The host is cleared before it uses them, so they may differ from those that it has as a member.
        name = option(options, "node_name", addresses.node_name) or kubeadm.node_name()
        address = option(options, "node_address", addresses.node_address) or kubeadm.kubelet_flag("node-ip")
        peer = f"https://{addresses.join_host_port(network.node_interface(address).address, 2380)}"
        result.not_checked.append("whether etcd accepts the snapshot")
        with result.on_failure(discard_unpacked):
            unpack = partial(backup_data.unpack, Path(options["src"]), {CLUSTER: tree[CLUSTER]}, name, peer)
            result.change("unpack the backup, beside the running cluster", unpack)
    else:
        record = {"nodes": options["nodes"], "kept_nodes": options["kept_nodes"]}
        install = partial(_install, data, record, options["supplied_paths"])
        result.change("put the backup's data, CAs and keys in place", install)
    return result


def discard_unpacked(error: PortsideError) -> None:
    """Delete the unpacked backup, and fail with this error. For a refusal before the stage clear."""
    files.remove(backup_data.FOLDER)
    raise PortsideError(*error.args, "Nothing was stopped.")


def _refuse_foreign_data(data: Path) -> None:
    if files.exists(data / "member") and node_clear.etcd_folder() != str(data):
        raise PortsideError(
            f"{data} holds the data of an etcd that is not this cluster's, and a control plane needs that folder. "
            "Move it, or set etcd.local.dataDir in portside_cluster_config."
        )


def _install(data: Path, record: Json, supplied_paths: list[str]) -> None:
    if this_node.role():
        raise PortsideError("this host is still in a cluster. The stage clear comes first.")
    if not backup_data.is_unpacked():
        raise PortsideError("this host has no unpacked backup. The stage unpack comes first.")
    _refuse_foreign_data(data)
    # First, so that what a killed run leaves in that folder is known to be ours.
    enforces = backup_data.contents().get("network_policies")
    state.save(state.RESTORE, {**record, "etcd_folder": str(data), "network_policies": enforces})
    # Before the backup's copies are there, which would pass for the host's own and so outlast a reset.
    supplied_files.claim(supplied_paths)
    backup_data.install(data)
    state.save(state.INIT, {"finished": False, "fixed": {}})
    files.remove(backup_data.FOLDER)
