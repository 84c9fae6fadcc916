"""A backup's data on this host: saved, unpacked into etcd's data beside whatever runs, and put in place."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig, pretty
from ..._model.kube import stored_objects
from ..._model.releases import images, versions
from ..control_plane import etcd
from ..kube import records
from ..kubeadm import kubeadm
from ..releases import image_files
from ..system import commands, files, namespaces, state
from . import backup_file

# More writes a second than any etcd takes, so the clock stays ahead of every earlier revision.
_REVISIONS_A_SECOND = 100_000
_IN_IMAGE = 'root=$1; mount --bind "$2" "$root/tmp" && shift 2 && exec chroot "$root" "$@"'
_UNFINISHED, _URL, _PEER_URL = "unfinished", "http://127.0.0.1:2379", "http://127.0.0.1:2380"
_SECONDS = 1800
FOLDER = state.FOLDER / "restore"
_DATA, _CONTENTS = FOLDER / "etcd", FOLDER / "contents.json"
_PKI = str(kubeadm.CA.parent)
# These name the host and its endpoint, so kubeadm issues them anew.
_LEAVES = (
    *("apiserver", "apiserver-kubelet-client", "apiserver-etcd-client", "front-proxy-client"),
    *("etcd/server", "etcd/peer", "etcd/healthcheck-client"),
)


def save(archive: Path, description: Json, further_paths: list[str], take_snapshot: Callable[[Path], None]) -> None:
    """Back up etcd, the CAs and these files. The archive goes to whoever owns its folder, who then fetches it."""
    paths = filter(Path.is_file, [*kubeadm.CA.parent.rglob("*"), *map(Path, further_paths)])
    with tempfile.NamedTemporaryFile(dir="/var/lib", prefix=".portside-") as snapshot:
        take_snapshot(Path(snapshot.name))
        backup_file.write(archive, description, Path(snapshot.name), {str(each): each for each in paths})
    os.chown(archive, archive.parent.stat().st_uid, -1)


def origin(description: Json) -> str:
    """The origin of the archive that `save` would write."""
    checksums = {backup_file.FILES + backup_file.ETCD_CA: backup_file.checksum(Path(backup_file.ETCD_CA))}
    return backup_file.origin({**description, "checksums": checksums})


def unpack(archive: Path, tree: Json, name: str, peer_url: str) -> None:
    """Make the data of an etcd member of that name. `tree` has kubeadm's documents, which choose etcd's image."""
    backup_file.verify(archive)
    files.remove(FOLDER)
    state.make_folder()
    backup_file.unpack(archive, FOLDER)
    if not kubeadm.has_images(tree):
        kubeadm.run(tree, "config", "images", "pull", timeout=1800)
    files.write(_CONTENTS, pretty(_restore_snapshot(kubeadm.images(tree)["etcd"], name, peer_url)))


def is_unpacked() -> bool:
    return _DATA.exists()


def contents() -> Json:
    """The unpacked data's `size`, its `cni` and its Services' `node_ports`."""
    return dict(json.loads(_CONTENTS.read_text()))


def unpacked_files() -> dict[str, files.File]:
    """The backup's files that `install` will write."""
    top, found = FOLDER / backup_file.FILES, dict[str, files.File]()
    for source in filter(Path.is_file, top.rglob("*")):
        path = f"/{source.relative_to(top)}"
        is_leaf = os.path.splitext(path)[0].removeprefix(f"{_PKI}/") in _LEAVES
        if not is_leaf and (path.startswith(f"{_PKI}/") or not os.path.exists(path)):
            found[path] = {"text": files.read(source) or "", "mode": files.mode(source)}
    return found


def install(etcd_folder: Path) -> None:
    """Put the unpacked files and etcd's data in place."""
    for path, file in unpacked_files().items():
        files.write(path, file["text"], file["mode"])
    files.remove(etcd_folder / "member")
    etcd_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.move(_DATA / "member", etcd_folder / "member", copy_function=shutil.copy)


def _restore_snapshot(image: str, name: str, peer_url: str) -> Json:
    """Turn the snapshot into etcd's data, with the programs of etcd's own image. Returns the `contents`."""
    with image_files.mounted(image) as root:
        # From etcd 3.6, etcdctl restores no snapshot.
        is_old = versions.numbers(images.parse(image).tag)[:2] < (3, 6)
        tool = image_files.find(root, "etcdutl") or (is_old and image_files.find(root, "etcdctl"))
        server = image_files.find(root, "etcd")
        if not (root and tool and server):
            raise PortsideError(
                f"{image} has no etcdutl, which restores a snapshot. Name an image that has it in portside_images, "
                "such as registry.k8s.io/etcd:3.6.5-0."
                if root and server
                else f"{image} cannot be read, or has no etcd."
            )
        inside = ("unshare", "--mount", "sh", "-c", _IN_IMAGE, "sh", root, str(FOLDER))
        member = (f"--name={name}", f"--data-dir=/tmp/{_UNFINISHED}")
        peers = (f"--initial-cluster={name}={peer_url}", f"--initial-advertise-peer-urls={peer_url}")
        status = json.loads(_on_snapshot([*inside, tool], "status", "--write-out=json"))
        _on_snapshot([*inside, tool], "restore", *member, *peers, *_new_history(status["revision"]))
        # It has no TLS, so nothing else may reach it.
        found = namespaces.run_isolated(partial(_inspect, [*inside, server, *member, *peers], FOLDER / "etcd.log"))
    shutil.move(FOLDER / _UNFINISHED, _DATA)
    return found


def _on_snapshot(tool: list[str], verb: str, *options: str) -> str:
    arguments = ("snapshot", verb, f"/tmp/{backup_file.SNAPSHOT}", *options)
    done = commands.run(*tool, *arguments, check=False, timeout=_SECONDS)
    if not done.ok:
        raise PortsideError(f"etcd refuses the backup's snapshot: {done.tail(2)}")
    return done.stdout


def _new_history(revision: int) -> tuple[str, str]:
    """Options that make whoever watched the old cluster list everything again, as its revision is then too old.

    The new revision follows the clock. After a fixed step, a second restore of a backup would repeat the revisions of
    the first, and the kubelets that kept running would miss the changes that have them.
    """
    return f"--bump-revision={max(1, int(time.time()) * _REVISIONS_A_SECOND - revision)}", "--mark-compacted"


def _inspect(command: list[str], log: Path) -> Json:
    """Run etcd on the restored data, defragment it, end its alarms, and return the `contents`.

    A snapshot keeps etcd's alarms, and with them the restored cluster would take no write.
    """
    urls = (f"--listen-client-urls={_URL}", f"--advertise-client-urls={_URL}", f"--listen-peer-urls={_PEER_URL}")
    with commands.serving(*command, *urls, "--quota-backend-bytes=-1", log=log, timeout=_SECONDS) as runs:
        if commands.wait(lambda: etcd.why_silent(_URL) if runs() else None, 300, interval=0.2) or not runs():
            said = "\n".join((files.read(log) or "").splitlines()[-2:])
            raise PortsideError(f"etcd does not start on the backup's data: {said}")
        size = etcd.defragment(_URL)
        etcd.end_space_alarms(_URL)
        add_ons = etcd.values_below(f"/registry/configmaps/kube-system/{records.ADD_ONS}", _URL)
        recorded = records.decoded(records.ADD_ONS, stored_objects.config_map_data(add_ons))
        return {
            "size": size,
            "cni": dig(recorded, "cni", "name"),
            "network_policies": "network_policies" in recorded,
            "node_ports": stored_objects.node_ports(etcd.values_below("/registry/services/specs/", _URL)),
        }
