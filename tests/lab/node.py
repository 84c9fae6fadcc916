"""A bare node: Debian with sshd, Python and a user who may sudo."""

from __future__ import annotations

import platform
import shutil
from pathlib import Path

from . import pki
from .host import Host
from .layout import PACKAGE_MIRROR, SSH_USER, SUITES
from .programs import CONDA
from .shell import run, write


def create(host: Host, tree: Path, own_root: Path | None = None) -> None:
    """`tree` has the node's root file system, unless it has its `own_root`, and its package mirror."""
    host.create_disk(own_root or tree / "root")
    root = host.root
    write(root / "etc/apt/sources.list", f"deb [trusted=yes] http://{PACKAGE_MIRROR}/{tree.name} ./\n")

    shutil.copy(pki.PUBLIC_CA, root / "usr/local/share/ca-certificates/lab-public.crt")
    with (root / "etc/ssl/certs/ca-certificates.crt").open("a") as bundle:
        bundle.write(pki.PUBLIC_CA.read_text())

    run("chroot", root, "useradd", "--create-home", "--shell", "/bin/bash", "--password", "*", SSH_USER)
    # As on Ubuntu, /etc/environment reaches what sudo runs, so a stale proxy there does reach the modules.
    sudoers = f"Defaults env_file=/etc/environment\n{SSH_USER} ALL=(ALL) NOPASSWD: ALL\n"
    write(root / "etc/sudoers.d" / SSH_USER, sudoers, 0o440)
    for home in ("root", f"home/{SSH_USER}"):
        write(root / home / ".ssh/authorized_keys", pki.SSH_KEY.with_suffix(".pub").read_text())

    if tree.name == SUITES["debian12"]:  # upstream's runc is static, but the lab's needs a newer library than this has
        shutil.copy((CONDA / "lib/libseccomp.so.2").resolve(), root / "usr/local/lib")
        run("chroot", root, "ldconfig")

    # kubeadm's preflight reads the kernel's configuration, which distribution kernels keep in /boot.
    kernel_configuration = Path(f"/boot/config-{platform.release()}")
    if kernel_configuration.exists() and not own_root:
        shutil.copy(kernel_configuration, root / "boot")

    # containerd's own overlays cannot stand on ours.
    host.define({"/var/lib/containerd": (host.folder / "containerd", "rw")})
