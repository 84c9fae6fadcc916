"""The real programs, from conda-forge and Debian, and the root file systems of the hosts."""

from __future__ import annotations

import hashlib
import shlex
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from . import machine
from .layout import (
    AGE,
    CACHE,
    CNI_PLUGINS,
    COREDNS,
    CRANE,
    HELM,
    KUBERNETES,
    OLDER_KUBERNETES,
    PROJECT,
    RUNC,
    SKOPEO,
    TRAEFIK,
    VENV_BIN,
)
from .shell import LabError, cached, run, write

CONDA = CACHE / "conda"
# One Debian tree is the gateway's root, the source of the images and the home of etcd and squid for plain tests.
TOOLS = CACHE / "tools"
WRAPPERS = CACHE / "bin"
LIBRARIES = "usr/lib/x86_64-linux-gnu"

CONDA_PACKAGES = (
    *(f"kubernetes-{part}={KUBERNETES}" for part in ("server", "node", "client")),
    f"traefik={TRAEFIK}",
    f"coredns={COREDNS}",
    f"kubernetes-helm={HELM}",
    f"runc={RUNC}",
    f"cni-plugins={CNI_PLUGINS}",
)
BOOT_PACKAGES = ("systemd", "systemd-sysv", "dbus", "iproute2", "procps", "ca-certificates", "curl")
TOOL_PACKAGES = (
    *("squid-openssl", "nginx", "etcd-server", "etcd-client", "containerd"),
    *("iptables", "nftables", "conntrack", "ipset", "busybox", "catatonit", "dnf", "docker-registry"),
)
NODE_PACKAGES = ("python3", "openssh-server", "sudo", "kmod")
# Not on a bare node, but on the package mirror behind the proxy.
MIRRORED_PACKAGES = (
    *("containerd", "runc", "containernetworking-plugins", "iptables", "nftables", "conntrack"),
    *("python3-yaml", "keepalived", "haproxy", "ufw", "firewalld", "ipset", "ipvsadm"),
)
WRAPPED = {
    "etcd": "usr/bin/etcd",
    "etcdctl": "usr/bin/etcdctl",
    "docker-registry": "usr/bin/docker-registry",
    "squid": "usr/sbin/squid-openssl",
    "basic_ncsa_auth": "usr/lib/squid/basic_ncsa_auth",
}


def install_tools() -> None:
    """Everything that runs as a plain process, linked into .venv/bin."""
    machine.install_packages()
    if not (PROJECT / ".venv/ready").exists():
        run("make", "-C", PROJECT, ".venv/ready", timeout=900)
    with ThreadPoolExecutor() as pool:
        conda = pool.submit(cached, CONDA, CONDA_PACKAGES, _install_conda)
        packages = BOOT_PACKAGES + TOOL_PACKAGES
        cached(TOOLS, packages, lambda folder: _bootstrap(folder, "trixie", packages))
        conda.result()
    cached(WRAPPERS, WRAPPED, _write_wrappers)
    for program in (
        *WRAPPERS.iterdir(),
        *(CONDA / "bin" / name for name in ("kubectl", "kubeadm", "kube-apiserver", "helm")),
        *(for_controller() / "bin" / name for name in ("age", "age-keygen", "crane", "skopeo")),
    ):
        (VENV_BIN / program.name).unlink(missing_ok=True)
        (VENV_BIN / program.name).symlink_to(program)


def node_tree(suite: str) -> Path:
    """A folder with `root`, a bare node, and `packages`, an apt repository of what it may install."""

    def build(folder: Path) -> None:
        (folder / "packages").mkdir()
        _bootstrap(
            folder / "root",
            suite,
            BOOT_PACKAGES + NODE_PACKAGES,
            f'--customize-hook=chroot "$1" apt-get install -qqdy --no-install-recommends {" ".join(MIRRORED_PACKAGES)}',
            f'--customize-hook=cp "$1"/var/cache/apt/archives/*.deb {shlex.quote(str(folder))}/packages/',
        )
        write_package_index(folder / "packages")

    return cached(CACHE / suite, (BOOT_PACKAGES, NODE_PACKAGES, MIRRORED_PACKAGES), build)


def vm_tree(packages: tuple[str, ...]) -> Path:
    """The root of a Debian 13 node that has these packages too."""
    every = BOOT_PACKAGES + NODE_PACKAGES + packages
    return cached(CACHE / "vm", every, lambda folder: _bootstrap(folder, "trixie", every))


def older_kubernetes() -> Path:
    packages = [f"kubernetes-{part}={OLDER_KUBERNETES}" for part in ("server", "node", "client")]
    return cached(CACHE / "conda-older", packages, partial(_install_conda, packages=packages))


def for_controller() -> Path:
    """The programs that single features need on the controller."""
    packages = [f"age={AGE}", f"crane={CRANE}", f"skopeo={SKOPEO}"]
    return cached(CACHE / "conda-controller", packages, partial(_install_conda, packages=packages))


def debian_version(package: str) -> str:
    """The upstream version of a package in the tools tree: 1.7.24 for 1.7.24~ds1-6."""
    full = run("dpkg-query", f"--admindir={TOOLS}/var/lib/dpkg", "--show", "--showformat=${Version}", package)
    return full.replace("~", "-").replace("+", "-").partition("-")[0]


def write_package_index(folder: Path) -> None:
    """Make a folder of packages an apt repository."""
    write(folder / "Packages", "".join(map(_package_entry, sorted(folder.glob("*.deb")))))


def _install_conda(folder: Path, packages: Sequence[str] = CONDA_PACKAGES) -> None:
    run(VENV_BIN / "python", Path(__file__).with_name("conda.py"), folder, *packages, timeout=900)


def _bootstrap(folder: Path, suite: str, packages: tuple[str, ...], *options: str) -> None:
    machine.require_root()
    # The point release alone: the update suites change daily, and their indexes expire on a slow mirror.
    point_release = '--setup-hook=sed -i -e /-updates/d -e /-security/d "$1"/etc/apt/sources.list'
    include = f"--include={','.join(packages)}"
    try:
        run("mmdebstrap", "--variant=apt", include, point_release, *options, suite, folder, timeout=900)
    except LabError as error:
        raise LabError(
            f"{error}\nCould not build a Debian {suite} tree. The machine must reach Debian's archive (export "
            "http_proxy if it needs one), and its debian-archive-keyring must be from 2023 or later."
        ) from None


def _package_entry(package: Path) -> str:
    content = package.read_bytes()
    # apt would decode the %3a that stands for an epoch's colon in its own cache.
    package = package.rename(package.with_name(package.name.replace("%3a", "_")))
    fields = run("dpkg-deb", "--field", package).rstrip()
    return (
        f"{fields}\nFilename: {package.name}\nSize: {len(content)}\nSHA256: {hashlib.sha256(content).hexdigest()}\n\n"
    )


def _write_wrappers(folder: Path) -> None:
    """Run Debian 13 programs with their own libraries, whatever the machine's distribution is."""
    libraries = TOOLS / LIBRARIES
    for name, path in WRAPPED.items():
        command = f'{libraries}/ld-linux-x86-64.so.2 --library-path {libraries} {TOOLS / path} "$@"'
        write(folder / name, f"#!/bin/sh\nexec {command}\n", 0o755)
