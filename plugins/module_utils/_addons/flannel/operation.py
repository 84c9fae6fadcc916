"""Install flannel."""

from __future__ import annotations

from functools import partial

from ..._host.system import network
from ..._model.base import addresses
from ..._model.base.errors import command
from ..._model.base.values import option, required
from ..._model.releases import images
from ..._ops.kube import cni_add_ons
from ..._ops.plan import Options, Plan
from . import manifest
from .description import FLANNEL


def plan(options: Options) -> Plan:
    image, plugin_image = (option(options, name, images.reference) for name in ("image", "cni_plugin_image"))
    tuning = {"mtu": option(options, "mtu", addresses.mtu), "backend": options["backend"]}
    adapt = partial(manifest.adapted, image=image, plugin_image=plugin_image, **tuning)
    result = cni_add_ons.plan_release(options, FLANNEL, adapt)
    pods = addresses.by_family(required(options, "pod_cidr", addresses.cluster_cidr))
    if options["backend"] == manifest.USUAL_BACKEND and 6 in pods and _has_direct_routes(pods[6]):
        result.warnings.append(
            f"IPv6 may keep the routes of host-gw until each node boots. {command('reboot')} does that for all."
        )
    return result


def _has_direct_routes(pods: str) -> bool:
    """Whether host-gw has left IPv6 routes. While it has, Linux 6.12 refuses those of VXLAN that would replace them."""
    return any(
        addresses.within(destination.partition("/")[0], [pods]) and not addresses.within(gateway, [pods])
        for destination, gateway in network.routes("boot").items()
    )
