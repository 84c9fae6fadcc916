"""Labels for our programs on a host with SELinux. Its mode is the user's to choose."""

from __future__ import annotations

from ..._host.kubeadm import kubeadm
from ..._host.releases import programs
from ..._host.system import commands, files
from ..plan import Plan

ENFORCE = "/sys/fs/selinux/enforce"

# The policy for container runtimes and the kubelet, and restorecon.
PACKAGES = ["container-selinux", "policycoreutils"]


def packages() -> list[str]:
    return PACKAGES if _is_on() else []


def converge(result: Plan, is_installing: bool) -> None:
    """Relabel our programs if they are new or wrongly labelled.

    A new file has the label of its folder, under which systemd would start containerd in the wrong domain.
    """
    if not _is_on():
        return
    if (files.read(ENFORCE) or "").strip() == "1" and not kubeadm.is_member():
        result.warnings.append(
            "SELinux is enforcing, and kubeadm's manual asks for permissive. If pods are denied access to the host's "
            "files, run `setenforce 0` and set SELINUX=permissive in /etc/selinux/config."
        )
    if is_installing or _restorecon("-n"):
        result.change("give the programs their SELinux labels", _restorecon)


def _is_on() -> bool:
    """Whether this is a host of the RHEL family with SELinux. Debian's policy has no container-selinux."""
    return files.is_file(ENFORCE) and commands.find("rpm") is not None


def _restorecon(*options: str) -> str:
    """Run restorecon on our programs. Returns a line for each file whose label was wrong."""
    paths = programs.installed_files()
    return commands.run("restorecon", "-i", "-v", *options, *paths).stdout.strip() if paths else ""
