"""Make a backup the data of this host, from which kubeadm_init then builds the control plane."""

from __future__ import annotations

import os
import shutil
from functools import partial
from pathlib import Path

from .._host import backup_file, commands, files, image_files, kubeadm, state, this_node
from .._model import addresses, kubeadm_config
from .._model.errors import PortsideError
from .._model.kubeadm_config import CLUSTER, INIT_FIELDS
from .._model.values import Json, dig, option
from . import node_clear
from .plan import Options, Plan

_FOLDER = state.FOLDER / "restore"
_DATA = _FOLDER / "etcd"
_PKI = str(kubeadm.CA.parent)
# These name the host and its endpoint, so kubeadm issues them anew.
_LEAVES = (
    *("apiserver", "apiserver-kubelet-client", "apiserver-etcd-client", "front-proxy-client"),
    *("etcd/server", "etcd/peer", "etcd/healthcheck-client"),
)
# Whoever watched the old cluster holds a later revision, and must be made to list everything again.
_NEW_HISTORY = ("--bump-revision=1000000000", "--mark-compacted")
_IN_IMAGE = 'root=$1; mount --bind "$2" "$root/tmp" && shift 2 && exec chroot "$root" "$@"'


def plan(options: Options) -> Plan:
    result = Plan()
    if options["stage"] == "clear":
        node_clear.plan(result)
        return result
    tree = kubeadm_config.declare(options, INIT_FIELDS).tree
    if options["stage"] == "unpack":
        name, interface = this_node.identity(
            option(options, "node_name", addresses.node_name), option(options, "node_address", addresses.node_address)
        )
        result.not_checked.append("whether etcd accepts the snapshot")
        unpack = partial(_unpack, Path(options["src"]), {CLUSTER: tree[CLUSTER]}, name, interface.address)
        result.change("unpack the backup, beside the running cluster", unpack)
    else:
        data = Path(dig(tree, CLUSTER, "etcd", "local", "dataDir", default="/var/lib/etcd"))
        record = {"nodes": options["nodes"], "kept_nodes": options["kept_nodes"]}
        result.change("put the backup's data, CAs and keys in place", partial(_install, data, record))
    return result


def _unpack(archive: Path, tree: Json, name: str, address: str) -> None:
    backup_file.verify(archive)
    files.remove(_FOLDER)
    state.make_folder()
    backup_file.unpack(archive, _FOLDER)
    kubeadm.run(tree, "config", "images", "pull", timeout=1800)
    image, peer = kubeadm.images(tree)["etcd"], f"https://{addresses.join_host_port(address, 2380)}"
    with image_files.mounted(image) as root:
        tool = image_files.find(root, "etcdutl") or image_files.find(root, "etcdctl")
        if not (root and tool):
            raise PortsideError(f"{image} cannot be read, or has neither etcdutl nor etcdctl. Nothing was stopped.")
        identity = (f"--name={name}", f"--initial-cluster={name}={peer}", f"--initial-advertise-peer-urls={peer}")
        restore = (tool, "snapshot", "restore", f"/tmp/{backup_file.SNAPSHOT}", "--data-dir=/tmp/unfinished")
        inside = ("unshare", "--mount", "sh", "-c", _IN_IMAGE, "sh", root, str(_FOLDER))
        done = commands.run(*inside, *restore, *identity, *_NEW_HISTORY, check=False, timeout=1800)
    if not done.ok:
        files.remove(_FOLDER)
        raise PortsideError(f"etcd refuses the backup's snapshot: {done.tail(2)}\nNothing was stopped.")
    (_FOLDER / "unfinished").rename(_DATA)


def _install(data: Path, record: Json) -> None:
    if this_node.role():
        raise PortsideError("this host is still in a cluster. The stage clear comes first.")
    if not _DATA.exists():
        raise PortsideError("this host has no unpacked backup. The stage unpack comes first.")
    unpacked = _FOLDER / backup_file.FILES
    for source in (path for path in unpacked.rglob("*") if path.is_file()):
        path = f"/{source.relative_to(unpacked)}"
        is_leaf = os.path.splitext(path)[0].removeprefix(f"{_PKI}/") in _LEAVES
        if not is_leaf and (path.startswith(f"{_PKI}/") or not os.path.exists(path)):
            files.write(path, files.read(source) or "", files.mode(source))
    files.remove(data)
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.move(_DATA / "member", data / "member", copy_function=shutil.copy)
    state.save(state.RESTORE, record)
    state.save(state.INIT, {"finished": False, "fixed": {}})
    files.remove(_FOLDER)
