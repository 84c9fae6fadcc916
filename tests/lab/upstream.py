"""The download sites and registries behind the proxy, one folder a host name, in upstream's layout."""

from __future__ import annotations

import hashlib
import shutil
import tarfile
from pathlib import Path

from . import images, packages
from .layout import CACHE, CNI_PLUGINS, HELM, KUBERNETES, OLDER_KUBERNETES, RUNC
from .programs import CONDA, CONDA_PACKAGES, TOOLS, debian_version, older_kubernetes
from .shell import cached

SITES = CACHE / "sites"


def build() -> None:
    sources = [Path(path).read_text() for path in (__file__, images.__file__, packages.__file__)]
    cached(
        SITES,
        (sources, CONDA_PACKAGES, OLDER_KUBERNETES, debian_version("containerd"), images.etcd_tag()),
        _write_sites,
    )


def _write_sites(sites: Path) -> None:
    def release(repository: str, version: str) -> Path:
        folder = sites / f"github.com/{repository}/releases/download/v{version}"
        folder.mkdir(parents=True)
        return folder

    releases = {KUBERNETES: CONDA, OLDER_KUBERNETES: older_kubernetes()}
    for version, installed in releases.items():
        kubernetes = sites / f"dl.k8s.io/release/v{version}/bin/linux/amd64"
        kubernetes.mkdir(parents=True)
        for name in ("kubeadm", "kubelet", "kubectl"):
            shutil.copy(installed / "bin" / name, kubernetes)
            (kubernetes / f"{name}.sha256").write_text(_sha256(kubernetes / name))

    runc = release("opencontainers/runc", RUNC) / "runc.amd64"
    shutil.copy(CONDA / "bin/runc", runc)
    _write_checksum(runc, "runc.sha256sum")

    version = debian_version("containerd")
    archive = release("containerd/containerd", version) / f"containerd-{version}-linux-amd64.tar.gz"
    _pack(
        archive, {f"bin/{name}": TOOLS / "usr/bin" / name for name in ("containerd", "containerd-shim-runc-v2", "ctr")}
    )
    _write_checksum(archive, f"{archive.name}.sha256sum")

    archive = release("containernetworking/plugins", CNI_PLUGINS) / f"cni-plugins-linux-amd64-v{CNI_PLUGINS}.tgz"
    _pack(archive, {f"./{plugin.name}": plugin for plugin in sorted((CONDA / "lib/cni").iterdir())})
    _write_checksum(archive, f"{archive.name}.sha256")

    archive = sites / f"get.helm.sh/helm-v{HELM}-linux-amd64.tar.gz"
    archive.parent.mkdir()
    _pack(archive, {"linux-amd64/helm": CONDA / "bin/helm"})
    _write_checksum(archive, f"{archive.name}.sha256sum")

    packages.write_repository(sites, OLDER_KUBERNETES, releases[OLDER_KUBERNETES])
    images.write_registries(sites, releases)


def _pack(path: Path, members: dict[str, Path]) -> None:
    with tarfile.open(path, "w:gz", compresslevel=1, dereference=True) as archive:
        for name, source in members.items():
            archive.add(source, name)


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _write_checksum(path: Path, name: str) -> None:
    path.with_name(name).write_text(f"{_sha256(path)}  {path.name}\n")
