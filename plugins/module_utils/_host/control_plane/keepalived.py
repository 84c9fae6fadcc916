"""Our keepalived on this node. Unless a function takes another, it is the one for the API."""

from __future__ import annotations

from ..._model.control_plane import floating
from ..kube.kubectl import Kubectl
from ..system import commands, files, systemd


def has_floating_address() -> bool:
    """Whether this host runs our keepalived, wherever the address is now."""
    return (systemd.UNITS / floating.API.unit).exists()


def address_of(daemon: floating.Daemon) -> str | None:
    """The address that this host shares through that daemon."""
    return floating.address_in(files.read(daemon.configuration) or "")


def pass_address_on() -> None:
    """Hand the floating address to another control plane, by restarting keepalived.

    One that stops tells the others, which is quicker than their noticing that this server is down.
    """
    if has_floating_address() and systemd.is_active(floating.API.unit):
        systemd.restart(floating.API.unit)
        commands.wait(Kubectl().why_not_ready, 10)


def stop() -> None:
    """Hand the floating address over until the next boot."""
    systemd.stop(floating.API.unit)
    commands.wait(Kubectl().why_not_ready, 10)
