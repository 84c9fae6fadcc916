"""Kernel modules, sysctls and swap, now and after a reboot."""

from __future__ import annotations

import os
from functools import partial

from .._host import commands, files, machine, systemd
from .._model import units
from .._model.errors import PortsideError
from .plan import Plan

MODULES_FILE = "/etc/modules-load.d/portside.conf"
# Sorts after 99-sysctl.conf, where hardening guides switch forwarding off.
SYSCTL_FILE = "/etc/sysctl.d/99-zz-portside.conf"
SWAP_TARGET = systemd.UNITS / "swap.target"
# Masking by a link to a file of ours shows later that the mask is ours. systemd takes an empty file as a mask.
SWAP_MASK = "/etc/systemd/portside-no-swap"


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
    """A host that forwards ignores router advertisements, and loses its default route, unless accept_ra is 2."""
    names = [f"net/ipv6/conf/{name}/accept_ra" for name in interfaces]
    listening = {name: "2" for name in names if (files.read(_path(name)) or "0").strip() != "0"}
    return {**listening, "net.ipv6.conf.all.forwarding": "1"} if interfaces else {}


def _path(name: str) -> str:
    """An interface's name may have a dot, so its sysctls are written with slashes."""
    return f"/proc/sys/{name if '/' in name else name.replace('.', '/')}"


def swap_devices() -> list[str]:
    return [line.split()[0] for line in (files.read("/proc/swaps") or "").splitlines()[1:]]


def converge_swap(result: Plan, policy: str) -> None:
    """fstab, swap units and zram all hang on swap.target, so masking it holds for each and edits none."""
    active = ", ".join(swap_devices())
    if policy == "fail" and active:
        raise PortsideError(
            f'swap is "fail", and this host swaps to {active}. Turn it off, or choose disable or allow.'
        )
    if policy != "disable":
        allow_swap(result)
        return
    if not os.path.lexists(SWAP_TARGET):
        result.change("keep swap off after a reboot", _mask_swap)
    if active:
        result.change(f"turn off swap on {active}", partial(commands.run, "swapoff", "--all", timeout=600))


def allow_swap(result: Plan) -> None:
    if SWAP_TARGET.is_symlink() and os.readlink(SWAP_TARGET) == SWAP_MASK:
        result.remove(SWAP_TARGET)
        result.remove(SWAP_MASK)


def _mask_swap() -> None:
    files.write(SWAP_MASK, "")
    SWAP_TARGET.symlink_to(SWAP_MASK)
