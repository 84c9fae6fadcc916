"""What a machine that has been used must be rid of before it becomes a node."""

from __future__ import annotations

from collections.abc import Iterator

from ..base.errors import PortsideError, setting
from ..base.units import BIN, CNI_BIN, CNI_FOLDER
from ..base.values import leaves
from ..health.facts import Leftovers, Setup
from ..kubeadm.kubeadm_config import JOIN
from ..releases import version_checks
from .host_rules import IMAGES, Needs

STATE = "/var/lib/portside"
FOLDERS = (
    BIN,
    CNI_BIN,
    CNI_FOLDER,
    IMAGES,
    STATE,
    "/var/lib/kubelet",
    "/var/log/pods",
    "/etc/kubernetes",
    "/etc/systemd/system",
)
# overlayfs cannot keep a container's files on these.
_NO_OVERLAY = ("overlay", "nfs", "nfs4", "cifs", "smb3", "vfat", "exfat", "ntfs3", "ecryptfs", "9p", "vboxsf")
_RULES = "; ".join(
    f"allow perm=any all : dir={each}/" for each in (BIN, CNI_BIN, "/run/containerd", STATE, "/var/lib/kubelet")
)


def problems(setup: Setup, needs: Needs, has_own_containerd: bool) -> Iterator[str]:
    """A sentence for each thing in the way of a new node. With `has_own_containerd`, its unit is the host's."""
    yield from _mounts(setup, needs)
    for path in setup["dangling_links"]:
        yield f"{path} is a link to a folder that does not exist. Mount or make that folder, or remove the link."
    for unit in setup["other_units"]:
        yield f"{unit} is enabled, and takes the node's ports at a boot. Run `systemctl disable --now {unit}`."
    for unit, path in setup["overrides"].items():
        if not (needs.keeps_programs if unit == "kubelet" else has_own_containerd):
            yield f"{path} replaces the command of {unit}.service, which would then not be ours. Remove that file."
    given = [{"name": name, "value": ""} for name in setup["kubelet_flags"]]
    try:
        version_checks.check(needs.kubernetes_version, {}, {JOIN: {"nodeRegistration": {"kubeletExtraArgs": given}}})
    except PortsideError as error:
        yield from (
            f"/etc/default/kubelet: {each.partition(': ')[2]}" for each in error.args if "Kubernetes 1." in each
        )
    if setup["has_fapolicyd"]:
        yield (
            "fapolicyd runs, and denies programs that no package owns. Run `systemctl disable --now fapolicyd`, or "
            f"put these lines in /etc/fapolicyd/rules.d/80-kubernetes.rules and restart it: {_RULES}"
        )


def cannot_run(setup: Setup, folder: str) -> Iterator[str]:
    """A sentence if no program can run from that folder."""
    if (mount := setup["mounts"].get(folder)) and "noexec" in mount["options"]:
        yield (
            f"programs must run from {folder}, and {mount['point']} is mounted noexec. "
            f"Run `mount -o remount,exec {mount['point']}`, and change /etc/fstab."
        )


def of_leftovers(left: Leftovers, needs: Needs, cni: str) -> Iterator[str]:
    """A sentence for each thing of an earlier cluster or container tool on which a new node would fail."""
    if any(each.network for each in needs.add_ons):
        for path in left["cni_files"]:
            yield f"{path} is of another container network, and pods would be put on it. Move it out of {CNI_FOLDER}."
    if cni != "none":
        for name in left["interfaces"]:
            yield f"its interface {name} is left from another pod network. Run `ip link delete {name}`."
    # The first control plane takes a CA that it finds.
    if paths := [each for each in left["kubeadm_files"] if not (needs.is_control_plane and each.endswith("/ca.crt"))]:
        names = ", ".join(paths)
        yield f"it has {names} from an earlier cluster. If that may go, remove what is named, or run `kubeadm reset`."
    if needs.is_control_plane and needs.has_etcd and left["etcd_folder"]:
        yield (
            f"{left['etcd_folder']} is not empty, and etcd needs it for itself. Move what is there, "
            f"or set etcd.local.dataDir in {setting('cluster_config')}."
        )


def _mounts(setup: Setup, needs: Needs) -> Iterator[str]:
    read_only = {mount["point"]: folder for folder, mount in setup["mounts"].items() if "ro" in mount["options"]}
    for point, folder in read_only.items():
        yield f"{folder} must be written to, and {point} is mounted read-only. Run `mount -o remount,rw {point}`."
    for folder in (BIN, CNI_BIN):
        yield from cannot_run(setup, folder)
    is_as_usual = not any(path[-1] in ("root", "snapshotter") for path, _ in leaves(needs.containerd))
    if is_as_usual and (mount := setup["mounts"].get(IMAGES)) and mount["kind"] in _NO_OVERLAY:
        yield (
            f"{IMAGES} is on {mount['kind']}, which cannot hold the files of containers. Mount ext4 or xfs there, "
            f"or set root in {setting('containerd_config')}."
        )
