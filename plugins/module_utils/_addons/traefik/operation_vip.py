"""This node's part in holding the ingress's floating address."""

from __future__ import annotations

from functools import partial

from ..._host.control_plane import keepalived
from ..._host.system import commands, files, network
from ..._model.base import addresses
from ..._model.base.errors import PortsideError
from ..._model.base.values import option
from ..._model.control_plane import floating
from ..._model.control_plane.floating import INGRESS, STANDBY_FILE
from ..._ops.control_plane import floating_address
from ..._ops.plan import Options, Plan
from .description import NAMESPACE, TRAEFIK
from .options import floating_address as parse_address
from .settings import PING_PORTS

# keepalived checks once a second, and another node takes over after three advertisements.
_HANDOVER_SECONDS = 6


def plan(options: Options) -> Plan:
    result, shared = Plan(), keepalived.address_of(INGRESS)
    if options["state"] == "absent":
        floating_address.remove(result, INGRESS)
    elif options["state"] == "standby":
        if shared:
            result.change(f"let another node hold {shared}", partial(_stand_by, shared))
    else:
        if files.exists(STANDBY_FILE):
            result.change(f"take part in holding {shared} again", partial(files.remove, STANDBY_FILE))
        if address := option(options, "address", parse_address):
            check = partial(floating.ingress_check, namespace=NAMESPACE, name=TRAEFIK.name, ports=PING_PORTS)
            floating_address.converge(result, INGRESS, address, check)
        elif not shared:
            raise PortsideError("address: this host shares none yet. Give one.")
    return result


def _stand_by(address: str) -> None:
    """The address stays if no other node is ready, which is no failure."""

    def obstacle() -> str | None:
        is_here = any(each.address == address for each in network.interfaces(addresses.family(address)))
        return "it is still here" if is_here else None

    files.write(STANDBY_FILE, "")
    commands.wait(obstacle, _HANDOVER_SECONDS, interval=0.2)
