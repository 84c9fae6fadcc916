"""The modes and owners of a node's files, and the user that owns etcd's folder under the hardening profile."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from ..._host.control_plane import etcd
from ..._host.node import kubelet
from ..._host.system import files, state, users
from ..._model.hardening import cis
from ..plan import Plan

_ROOT = "root:root"
_OF_ETCD = f"{cis.ETCD_USER}:{cis.ETCD_USER}"


def protect_kubelet_file(result: Plan) -> None:
    """Close the kubelet's configuration to all but root, on any cluster. kubeadm keeps that mode at an upgrade."""
    if files.exists(kubelet.CONFIGURATION):
        _narrow(result, Path(kubelet.CONFIGURATION), 0o600)


def converge(result: Plan, profile: str | None, etcd_folder: str | None) -> None:
    """Plan the modes and owners for a profile, or with None those of every cluster.

    `etcd_folder` is None on a host that runs no etcd, and will run none.
    """
    if profile == "cis":
        _plan_roots_files(result)
    else:
        protect_kubelet_file(result)
    if profile == "cis" and etcd_folder:
        _give_to_etcd(result, etcd.flag("data-dir") or etcd_folder)
    elif profile:
        give_back(result)


def give_back(result: Plan) -> None:
    """Make etcd's folder root's again, and remove the user if we made it. The modes stay as they are."""
    record = state.load(state.ETCD_USER)
    if record is None:
        return
    folder = record["folder"]
    if users.owner(folder) == _OF_ETCD:
        result.change(f"give {folder} back to root", partial(_give_to_root, folder))
    for kind in record["made"]:
        result.change(f"remove the {kind} {cis.ETCD_USER}", partial(users.remove, kind, cis.ETCD_USER))
    result.then(partial(state.forget, state.ETCD_USER))


def _give_to_root(folder: str) -> None:
    if files.exists(folder):  # a reset has removed it by now, unless it is a disk of its own
        users.give(folder, _ROOT)


def _plan_roots_files(result: Plan) -> None:
    # A later pattern wins. A link may lead to a file of another program, such as /dev/null for a masked unit.
    widest = {path: mode for pattern, mode in cis.ROOTS_FILES.items() for path in files.matching("/", pattern)}
    for path in (path for path in widest if not files.link_target(path)):
        if users.owner(path) != _ROOT:
            result.change(f"give {path} to root", partial(users.give, path, _ROOT))
        _narrow(result, path, widest[path])


def _give_to_etcd(result: Plan, folder: str) -> None:
    """etcd's pod runs as root, and so still writes there. kubeadm accepts the folder while it is empty."""
    owner = users.owner(folder)
    if owner not in (None, _OF_ETCD) and not str(owner).startswith("root:"):
        result.warnings.append(f"{folder} stays with {owner}, whom etcd may run as, so CIS control 1.1.12 is not met.")
        return
    if owner != _OF_ETCD:
        missing = users.missing(cis.ETCD_USER)
        made = [
            kind for kind in users.KINDS if kind in (*missing, *(state.load(state.ETCD_USER) or {}).get("made", []))
        ]
        result.then(partial(state.save, state.ETCD_USER, {"folder": folder, "made": made}))
        for kind in reversed(missing):
            result.change(f"make the {kind} {cis.ETCD_USER}", partial(users.add, kind, cis.ETCD_USER))
        result.then(partial(files.make_folder, folder, 0o700))
        result.change(f"give {folder} to {cis.ETCD_USER}", partial(users.give, folder, _OF_ETCD))
    if owner:
        _narrow(result, Path(folder), 0o700)


def _narrow(result: Plan, path: Path, widest: int) -> None:
    if (mode := files.mode(path)) & ~widest:
        result.set_mode(path, mode & widest)
