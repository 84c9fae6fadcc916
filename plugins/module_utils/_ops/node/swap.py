"""Swap, now and after a reboot."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ..._host.kubeadm import kubeadm
from ..._host.system import commands, files, systemd
from ..._model.base import units
from ..._model.base.errors import PortsideError
from ..plan import Plan

SWAP_TARGET = systemd.UNITS / "swap.target"
# Masking by a link to a file of ours shows later that the mask is ours. systemd takes an empty file as a mask.
SWAP_MASK = "/etc/systemd/portside-no-swap"
# These call swapon themselves.
_SWAP_SERVICES = ("zramswap.service", "zram-config.service", "dphys-swapfile.service")


def devices() -> list[str]:
    return [line.split()[0] for line in (files.read("/proc/swaps") or "").splitlines()[1:]]


def converge(result: Plan, policy: str) -> None:
    """Apply the setting swap.

    Nothing of the user's is edited, so "allow" and a reset bring their swap back at the next boot.
    """
    active = ", ".join(devices())
    if policy == "fail" and active:
        raise PortsideError(
            f'swap is "fail", and this host swaps to {active}. Turn it off, or choose disable or allow.'
        )
    if policy != "disable":
        allow(result)
        return
    folders = (SWAP_TARGET.parent, Path("/usr/lib/systemd/system"), Path("/lib/systemd/system"))
    drop_ins = _drop_ins(unit for unit in _SWAP_SERVICES if any(files.exists(each / unit) for each in folders))
    if not files.is_taken(SWAP_TARGET) or any(files.read(path) != text for path, text in drop_ins.items()):
        result.change("keep swap off after a reboot", partial(_keep_off, drop_ins))
    if active:
        result.change(f"turn off swap on {active}", partial(commands.run, "swapoff", "--all", timeout=600))


def allow(result: Plan) -> None:
    """Remove our files that keep swap off."""
    drop_ins = [path for path in _drop_ins(_SWAP_SERVICES) if files.exists(path)]
    for path in drop_ins:
        result.remove(path)
        result.then(partial(files.prune, path.parent))
    if files.link_target(SWAP_TARGET) == SWAP_MASK:
        result.remove(SWAP_TARGET)
    if result.remove(SWAP_MASK) or drop_ins:
        result.then(systemd.reload)


def _drop_ins(services: Iterable[str]) -> dict[Path, str]:
    """The drop-ins that keep swap units and these services from starting, by path.

    The mask on swap.target stops only what that target pulls in: fstab and zram-generator. swap.d applies to every swap
    unit, whichever target wants it. What a script turns on is caught before the kubelet.
    """
    never = f"{units.HEADER}[Unit]\nConditionPathExists=!{SWAP_MASK}\n"
    texts = {**dict.fromkeys(["swap", *services], never), "kubelet.service": units.SWAP_OFF_FIRST}
    return {SWAP_TARGET.parent / f"{name}.d/portside-no-swap.conf": text for name, text in texts.items()}


def _keep_off(drop_ins: dict[Path, str]) -> None:
    files.write(SWAP_MASK, "")
    if not files.is_taken(SWAP_TARGET):
        files.link(SWAP_TARGET, SWAP_MASK)
    for path, text in drop_ins.items():
        files.write(path, text)
    if kubeadm.is_member():  # on a new node, kubeadm reloads before it starts the kubelet
        systemd.reload()
