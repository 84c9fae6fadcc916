"""Install flannel."""

from __future__ import annotations

from functools import partial

from ..._model.base import addresses
from ..._model.base.values import option
from ..._model.releases import images
from ..._ops.kube import cni_add_ons
from ..._ops.plan import Options, Plan
from . import manifest
from .description import FLANNEL


def plan(options: Options) -> Plan:
    image, plugin_image = (option(options, name, images.reference) for name in ("image", "cni_plugin_image"))
    tuning = {"mtu": option(options, "mtu", addresses.mtu), "backend": options["backend"]}
    return cni_add_ons.plan_release(
        options, FLANNEL, partial(manifest.adapted, image=image, plugin_image=plugin_image, **tuning)
    )
