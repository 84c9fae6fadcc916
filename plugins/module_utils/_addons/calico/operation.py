"""Install Calico."""

from __future__ import annotations

from functools import partial

from ..._model.base import addresses
from ..._model.base.values import option
from ..._model.releases import choices
from ..._ops.kube import cni_add_ons
from ..._ops.plan import Options, Plan
from . import manifest
from .description import CALICO


def plan(options: Options) -> Plan:
    given = option(options, "images", choices.image_references) or {}
    own = {name: given[name] for name in CALICO.images if name in given}
    return cni_add_ons.plan_release(
        options, CALICO, partial(manifest.adapted, given_images=own, mtu=option(options, "mtu", addresses.mtu))
    )
