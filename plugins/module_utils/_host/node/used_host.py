"""What earlier uses have made of this host."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from ..._addons import registry
from ..._model.base import units
from ..._model.control_plane import components, flags
from ..._model.health.facts import Leftovers, Mount, Setup
from ..._model.node import setup_rules
from ..kubeadm import kubeadm
from ..system import files, linux, network, processes, systemd
from . import cni_files

_OTHER_UNITS = re.compile(
    r"(k3s|k0s|rke2|snap\.microk8s\.daemon-kube|snap\.k8s\.kube|snap\.kubelet|microshift).*\.service"
)
_FAPOLICYD = Path("/etc/fapolicyd")


def setup(sysctls: Iterable[str]) -> Setup:
    folders = [Path(each) for each in setup_rules.FOLDERS]
    wanted = files.matching(systemd.UNITS, "*.wants/*")
    return {
        "mounts": _mounts(setup_rules.FOLDERS),
        "dangling_links": sorted(
            {str(path) for each in folders for path in (each, *each.parents) if path.is_symlink() and not path.exists()}
        ),
        "other_units": sorted({path.name for path in wanted if _OTHER_UNITS.fullmatch(path.name) and path.exists()}),
        "overrides": {unit: str(path) for unit in ("kubelet", "containerd") for path in _replacing_command(unit)},
        "kubelet_flags": list(flags.from_environment_file(files.read("/etc/default/kubelet") or "")),
        "has_fapolicyd": _denies_our_programs(),
        "unusable_sysctls": [name for name in sysctls if not linux.may_set(name)],
    }


def leftovers(etcd_folder: str) -> Leftovers:
    manifests = [kubeadm.MANIFESTS / f"{each.program}.yaml" for each in components.ALL]
    known = (kubeadm.CA, kubeadm.BOOTSTRAP_KUBECONFIG, kubeadm.KUBELET_CERTIFICATE, *manifests)
    return {
        "cni_files": list(map(str, cni_files.paths())),
        "interfaces": sorted(set(registry.of_all("interfaces")) & set(network.links())),
        "kubeadm_files": list(map(str, filter(files.is_file, known))),
        "etcd_folder": etcd_folder if files.contents(etcd_folder) else None,
    }


def _mounts(folders: Iterable[str]) -> dict[str, Mount]:
    rows = [line.split() for line in (files.read("/proc/mounts") or "").splitlines()]
    # Of several on one point, the last counts.
    by_point: dict[str, Mount] = {
        row[1]: {"point": row[1], "kind": row[2], "options": row[3].split(",")} for row in rows
    }
    found = {}
    for folder in folders:
        real = Path(os.path.realpath(folder))
        if point := next((str(each) for each in (real, *real.parents) if str(each) in by_point), None):
            found[folder] = by_point[point]
    return found


def _replacing_command(unit: str) -> list[Path]:
    """The drop-ins, other than ours, that replace the command of this service."""
    texts = {path: files.read(path) or "" for path in systemd.drop_ins(f"{unit}.service")}
    return [path for path, text in texts.items() if re.search(r"(?m)^ExecStart *=", text) and not units.is_ours(text)]


def _denies_our_programs() -> bool:
    if not (_FAPOLICYD.is_dir() and processes.named("fapolicyd")):
        return False
    text = "\n".join(files.read(path) or "" for path in _FAPOLICYD.rglob("*") if path.is_file())
    return not re.search(r"(?m)^(permissive *= *1|allow .*dir=/usr/local/)", text)
