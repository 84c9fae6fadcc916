"""What the lab needs from the machine that it runs on."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from .layout import HOME
from .shell import LabError, run, say

PACKAGES = ("ca-certificates", "curl", "debian-archive-keyring", "iproute2", "mmdebstrap", "openssh-client", "openssl")
GIB = 2**30
MEMORY_GIB, DISK_GIB = 3.5, 8


def require_root() -> None:
    if os.geteuid() != 0:
        raise LabError("The lab installs packages and makes namespaces and mounts, which needs root. Use sudo.")


def require_debian() -> None:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64") or not shutil.which("apt-get"):
        raise LabError(f"The lab needs Debian or Ubuntu on x86_64; this is {platform.platform()}.")


def require_lab() -> None:
    """Fail with every reason why this machine cannot run hosts."""
    require_debian()
    require_root()
    HOME.mkdir(parents=True, exist_ok=True)
    reasons = []
    if not _succeeds("unshare", "--net", "--mount", "--pid", "--cgroup", "--fork", "true"):
        reasons.append("it may not create namespaces, as in an unprivileged container: use a virtual machine")
    elif not _overlay_mounts():
        reasons.append(f"overlayfs cannot be mounted below {HOME}: put that folder on ext4 or xfs")
    if not os.access("/sys/fs/cgroup", os.W_OK):
        reasons.append("/sys/fs/cgroup is read-only, so hosts cannot get their own cgroups")
    if not Path("/proc/sys/net/bridge").exists():
        reasons.append("br_netfilter is not loaded, and lab hosts may not load modules: run `modprobe br_netfilter`")
    if len(os.sched_getaffinity(0)) < 2:
        reasons.append("kubeadm needs 2 cores")
    if os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") < MEMORY_GIB * GIB:
        reasons.append(f"it has less than {MEMORY_GIB} GiB of memory")
    if shutil.disk_usage(HOME).free < DISK_GIB * GIB:
        reasons.append(f"{HOME} has less than {DISK_GIB} GiB free")
    if reasons:
        listed = "".join(f"\n  - {reason}" for reason in reasons)
        raise LabError(f"This machine cannot run the lab:{listed}\n`make check` runs the tests that need no lab.")


def load_bridge_filter() -> None:
    """Distribution kernels have it as a module, which only the machine itself may load."""
    if os.geteuid() == 0 and not Path("/proc/sys/net/bridge").exists() and shutil.which("modprobe"):
        say("loading the kernel module br_netfilter")
        run("modprobe", "br_netfilter", check=False)


def install_packages(packages: Sequence[str] = PACKAGES) -> None:
    require_debian()
    listing = run("dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *packages, check=False)
    missing = [name for name in packages if f"{name} installed" not in listing.splitlines()]
    if missing:
        require_root()
        say(f"installing {', '.join(missing)}")
        run("apt-get", "-qq", "update", timeout=300, check=False)  # one dead repository need not stop us
        install = ("apt-get", "-qqy", "--no-install-recommends", "-oDPkg::Lock::Timeout=120", "install")
        run("env", "DEBIAN_FRONTEND=noninteractive", *install, *missing, timeout=600)


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True, timeout=30).returncode == 0


def _overlay_mounts() -> bool:
    probe = HOME / f"probe-{os.getpid()}"
    for name in ("lower", "upper", "work", "merged"):
        (probe / name).mkdir(parents=True, exist_ok=True)
    options = f"lowerdir={probe}/lower,upperdir={probe}/upper,workdir={probe}/work"
    mounted = _succeeds("unshare", "--mount", "mount", "-t", "overlay", "overlay", "-o", options, f"{probe}/merged")
    shutil.rmtree(probe)
    return mounted
