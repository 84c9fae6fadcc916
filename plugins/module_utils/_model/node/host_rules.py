"""What a machine needs to become a node."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ..._addons import registry
from ..._addons.description import AddOn
from ..base import addresses, units
from ..base.errors import setting
from ..base.values import Json, dig
from ..health.facts import Machine
from ..releases import version_checks, versions
from . import kernel_settings, kubelet_amounts

_MIB = 2**20
MODULES = (*kernel_settings.MODULES, *registry.of_all("kernel_modules"), "ip_vs", "wireguard")
IMAGES = "/var/lib/containerd"
# For each folder: the MiB that a new node needs, and the percentage below which the kubelet evicts by default.
DISKS = {IMAGES: (2048, 15), "/var/lib/kubelet": (256, 10), units.BIN: (512, 0)}
# These are the figures of kubeadm's preflight checks. Of an old kernel, it only warns from 1.34 on.
_CONTROL_PLANE_CORES, _CONTROL_PLANE_MIB, _OLDEST_KERNEL = 2, 1700, (4, 19)
_CONTROLLERS = {
    1: ("cpu", "cpuacct", "cpuset", "devices", "freezer", "memory", "pids"),
    2: ("cpu", "cpuset", "memory", "pids"),
}
# The kubelet, containerd and the node's own pods need about 300 MiB, and the kubelet evicts below 100 more.
_WORKER_MIB = 400
_NFTABLES_KERNEL = (5, 13)
_FAILING_RUNC = ("1.3.6", "1.4.3", "1.5.0")
# ID or ID_LIKE in /etc/os-release, with the package manager that it must have.
_FAMILIES = {"debian": "has_apt", "ubuntu": "has_apt", "rhel": "has_dnf", "centos": "has_dnf", "fedora": "has_dnf"}


@dataclass(frozen=True)
class Needs:
    """The settings that decide what a machine must have."""

    kubernetes_version: str
    is_control_plane: bool
    add_ons: Sequence[AddOn] = ()
    kubelet: Json = field(default_factory=dict)
    kube_proxy: Json = field(default_factory=dict)
    containerd: Json = field(default_factory=dict)
    has_etcd: bool = True
    has_kube_proxy: bool = True
    # The add-ons' ports, each with who needs it.
    ports: Mapping[str, str] = field(default_factory=dict)
    # The version that we install, if we do.
    runc: str | None = None
    # Whether the host is meant to have programs of its own, as the nodes of an adopted cluster are.
    keeps_programs: bool = False


def system(machine: Machine, keeps_programs: bool = False) -> Iterator[str]:
    """A sentence for each reason why the machine cannot be a node, whatever its role."""
    if not any(machine.get(_FAMILIES.get(name, "")) for name in machine["families"] or ["debian"]):
        yield f"it runs {machine['system']}, and we prepare only Debian, Ubuntu and the RHEL family. Use one of them."
    if not machine["has_systemd"]:
        yield "systemd is not running, and containerd and the kubelet are its services. Boot the host with systemd."
    if machine["architecture"] not in versions.ARCHITECTURES:
        yield f"it is {machine['architecture']}. Use a machine that is {' or '.join(versions.ARCHITECTURES)}."
    if machine["has_packaged_kubelet"] and not keeps_programs:
        yield (
            "/usr/bin/kubelet is installed, and its unit would override ours. Remove that package. "
            f'With {setting("containerd")} "existing", the host may keep its own programs.'
        )
    for name in kernel_settings.MODULES:
        yield from module(machine, name, "every node")


def cgroup_version(machine: Machine, kubernetes_version: str) -> Iterator[str]:
    """A sentence if that version of Kubernetes needs cgroup v2, and the machine has v1."""
    if machine["cgroup_version"] == 1 and version_checks.needs_cgroup_v2(kubernetes_version):
        yield (
            f"it has cgroup v1, and {setting('kubernetes_version')} {kubernetes_version} needs cgroup v2. "
            "Boot it with systemd.unified_cgroup_hierarchy=1."
        )


def problems(machine: Machine, listeners: Mapping[str, str], needs: Needs) -> Iterator[str]:
    """A sentence for each reason why the machine cannot become such a node.

    `listeners` has the program on each port.
    """
    yield from system(machine, needs.keeps_programs)
    yield from cgroup_version(machine, needs.kubernetes_version)
    yield from _kernel(machine, needs)
    yield from _size(machine, needs)
    yield from _disks(machine, needs)
    for port, user in {**needs.ports, **_ports(needs)}.items():
        if (program := listeners.get(port)) is not None:
            yield f"port {port} is in use by {program or 'another program'}, and {user} needs it. Stop that program."


def _kernel(machine: Machine, needs: Needs) -> Iterator[str]:
    mode = needs.kube_proxy.get("mode")
    oldest, user = _OLDEST_KERNEL, "Kubernetes"
    if mode == "nftables":
        oldest, user = _NFTABLES_KERNEL, f"mode nftables in {setting('kube_proxy_config')}"
    if versions.numbers(machine["kernel"]) < oldest:
        yield f"its kernel is {machine['kernel']}, and {user} needs {oldest[0]}.{oldest[1]} or later. Upgrade it."
    if needs.runc in _FAILING_RUNC and "ubuntu" in machine["families"] and machine["kernel"].startswith("5.4."):
        yield (
            f"runc {needs.runc} starts no container on Ubuntu's kernel 5.4. "
            f"Set runc: 1.5.1 in {setting('versions')}, or install a later kernel."
        )
    if mode == "ipvs":
        yield from module(machine, "ip_vs", f"mode ipvs in {setting('kube_proxy_config')}")
    for add_on in needs.add_ons:
        yield from add_on_modules(machine, add_on)
    for name in _CONTROLLERS[machine["cgroup_version"]]:
        if name not in machine["cgroup_controllers"]:
            yield f"the cgroup controller {name} is off, and the kubelet needs it. Boot with cgroup_enable={name}."


def add_on_modules(machine: Machine, add_on: AddOn) -> Iterator[str]:
    """A sentence for each of the add-on's modules that the kernel cannot load."""
    user = setting(add_on.switch or f"{add_on.role} {add_on.name}")
    for name in add_on.kernel_modules:
        for sentence in module(machine, name, user):
            yield f"{sentence} Or set {user}: false." if add_on.switch else sentence


def module(machine: Machine, name: str, user: str) -> Iterator[str]:
    """A sentence if this module of the kernel cannot be loaded."""
    if path := machine["switched_off_modules"].get(name):
        yield f"{path} keeps the module {name} from loading, and {user} needs it. Remove that line."
    elif name not in machine["kernel_modules"] and not machine["has_modules_to_install"]:
        yield (
            f"its kernel {machine['kernel']} has no module {name}, which {user} needs. "
            "Install the kernel's extra modules, or reboot if the kernel was upgraded."
        )


def _size(machine: Machine, needs: Needs) -> Iterator[str]:
    role, least = ("a control plane", _CONTROL_PLANE_MIB) if needs.is_control_plane else ("a worker", _WORKER_MIB)
    if needs.is_control_plane and machine["cores"] < _CONTROL_PLANE_CORES:
        yield f"it has {machine['cores']} CPU core, and {role} needs {_CONTROL_PLANE_CORES} cores. Give it more."
    if (has := machine["memory"] // _MIB) < least:
        yield f"it has {has} MiB of memory, and {role} needs {least}. Give it more."


def _disks(machine: Machine, needs: Needs) -> Iterator[str]:
    said = []
    for folder, (least, percent) in DISKS.items():
        space, disk = machine["disks"][folder], "imagefs" if folder == IMAGES else "nodefs"
        if (folder == IMAGES and needs.containerd.get("root", IMAGES) != IMAGES) or space["total"] in said:
            continue
        if space["free"] < least * _MIB:
            yield f"the disk of {folder} has {space['free'] // _MIB} MiB free, and a new node needs {least}. Make room."
        elif 100 * space["free"] < percent * space["total"] and not kubelet_amounts.replaces_limit(needs.kubelet, disk):
            yield (
                f"the disk of {folder} has {100 * space['free'] // space['total']}% free, and below {percent}% the "
                f"kubelet evicts pods. Make room, or set evictionHard in {setting('kubelet_config')}, "
                f"with {disk}.available."
            )
        else:
            continue
        said.append(space["total"])  # the folders are often on one disk


def _ports(needs: Needs) -> dict[str, str]:
    """Each port that must be free, with the program that will take it."""
    own = {"port": 10250, "healthzPort": 10248}
    found = {dig(needs.kubelet, name, default=usual): "the kubelet" for name, usual in own.items()}
    if needs.has_kube_proxy:
        for name, usual in (("healthzBindAddress", "10256"), ("metricsBindAddress", "10249")):
            written = str(needs.kube_proxy.get(name) or "").rpartition(":")[2]
            found[written if written.isdigit() else usual] = "kube-proxy"
    if needs.is_control_plane:
        found.update({addresses.API_PORT: "the API server", 10257: "the controller manager", 10259: "the scheduler"})
        found.update(dict.fromkeys((2379, 2380, 2381) if needs.has_etcd else (), "etcd"))
    return {str(port): user for port, user in found.items()}
