"""Kernel modules, sysctls and swap, now and after a reboot."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ..._host.kubeadm import kubeadm
from ..._host.system import commands, files, machine, systemd
from ..._model.base import units
from ..._model.base.errors import PortsideError
from ..plan import Plan

MODULES_FILE = "/etc/modules-load.d/portside.conf"
# Sorts after 99-sysctl.conf, where hardening guides switch forwarding off.
SYSCTL_FILE = "/etc/sysctl.d/99-zz-portside.conf"
SWAP_TARGET = systemd.UNITS / "swap.target"
# Masking by a link to a file of ours shows later that the mask is ours. systemd takes an empty file as a mask.
SWAP_MASK = "/etc/systemd/portside-no-swap"
# These call swapon themselves.
_SWAP_SERVICES = ("zramswap.service", "zram-config.service", "dphys-swapfile.service")


def converge(result: Plan, ipv6_interfaces: list[str]) -> None:
    result.file(MODULES_FILE, units.HEADER + "".join(f"{name}\n" for name in units.KERNEL_MODULES))
    for name in units.KERNEL_MODULES:
        if not machine.is_loaded(name):
            result.change(f"load the kernel module {name}", partial(commands.run, "modprobe", name))
    sysctls = {**units.SYSCTLS, **_for_ipv6(ipv6_interfaces)}
    result.file(SYSCTL_FILE, units.HEADER + "".join(f"{name} = {value}\n" for name, value in sysctls.items()))
    for name, value in sysctls.items():
        if (files.read(_path(name)) or "").strip() != value:
            result.change(f"set {name} to {value}", partial(files.edit, _path(name), value))


def _for_ipv6(interfaces: list[str]) -> dict[str, str]:
    """The sysctls that forward IPv6.

    A host that forwards ignores router advertisements, and loses its default route, unless accept_ra is 2.
    """
    names = [f"net/ipv6/conf/{name}/accept_ra" for name in interfaces]
    listening = {name: "2" for name in names if (files.read(_path(name)) or "0").strip() != "0"}
    return {**listening, "net.ipv6.conf.all.forwarding": "1"} if interfaces else {}


def _path(name: str) -> str:
    """The sysctl's file. An interface's name may have a dot, so its sysctls are written with slashes."""
    return f"/proc/sys/{name if '/' in name else name.replace('.', '/')}"


def swap_devices() -> list[str]:
    return [line.split()[0] for line in (files.read("/proc/swaps") or "").splitlines()[1:]]


def converge_swap(result: Plan, policy: str) -> None:
    """Apply the setting swap.

    Nothing of the user's is edited, so "allow" and a reset bring their swap back at the next boot.
    """
    active = ", ".join(swap_devices())
    if policy == "fail" and active:
        raise PortsideError(
            f'swap is "fail", and this host swaps to {active}. Turn it off, or choose disable or allow.'
        )
    if policy != "disable":
        allow_swap(result)
        return
    folders = (SWAP_TARGET.parent, Path("/usr/lib/systemd/system"), Path("/lib/systemd/system"))
    drop_ins = _swap_drop_ins(unit for unit in _SWAP_SERVICES if any(files.exists(each / unit) for each in folders))
    if not files.is_taken(SWAP_TARGET) or any(files.read(path) != text for path, text in drop_ins.items()):
        result.change("keep swap off after a reboot", partial(_keep_swap_off, drop_ins))
    if active:
        result.change(f"turn off swap on {active}", partial(commands.run, "swapoff", "--all", timeout=600))


def allow_swap(result: Plan) -> None:
    """Remove our files that keep swap off."""
    drop_ins = [path for path in _swap_drop_ins(_SWAP_SERVICES) if files.exists(path)]
    for path in drop_ins:
        result.remove(path)
        result.then(partial(files.prune, path.parent))
    if files.link_target(SWAP_TARGET) == SWAP_MASK:
        result.remove(SWAP_TARGET)
    if result.remove(SWAP_MASK) or drop_ins:
        result.then(systemd.reload)


def _swap_drop_ins(services: Iterable[str]) -> dict[Path, str]:
    """The drop-ins that keep swap units and these services from starting, by path.

    The mask on swap.target stops only what that target pulls in: fstab and zram-generator. swap.d applies to every swap
    unit, whichever target wants it. What a script turns on is caught before the kubelet.
    """
    never = f"{units.HEADER}[Unit]\nConditionPathExists=!{SWAP_MASK}\n"
    texts = {**dict.fromkeys(["swap", *services], never), "kubelet.service": units.SWAP_OFF_FIRST}
    return {SWAP_TARGET.parent / f"{name}.d/portside-no-swap.conf": text for name, text in texts.items()}


def _keep_swap_off(drop_ins: dict[Path, str]) -> None:
    files.write(SWAP_MASK, "")
    if not files.is_taken(SWAP_TARGET):
        files.link(SWAP_TARGET, SWAP_MASK)
    for path, text in drop_ins.items():
        files.write(path, text)
    if kubeadm.is_member():  # on a new node, kubeadm reloads before it starts the kubelet
        systemd.reload()
