"""Our keepalived on this control plane."""

from __future__ import annotations

from ..._model.control_plane import floating
from ..kube.kubectl import Kubectl
from ..system import commands, systemd


def has_floating_address() -> bool:
    """Whether this host runs our keepalived, wherever the address is now."""
    return (systemd.UNITS / floating.UNIT).exists()


def pass_address_on() -> None:
    """Hand the floating address to another control plane, by restarting keepalived.

    One that stops tells the others, which is quicker than their noticing that this server is down.
    """
    if has_floating_address() and systemd.is_active(floating.UNIT):
        systemd.restart(floating.UNIT)
        commands.wait(Kubectl().why_not_ready, 10)


def stop() -> None:
    """Hand the floating address over until the next boot."""
    systemd.stop(floating.UNIT)
    commands.wait(Kubectl().why_not_ready, 10)
