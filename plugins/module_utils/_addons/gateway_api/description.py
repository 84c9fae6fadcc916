"""The definitions of Gateway API."""

from __future__ import annotations

from collections.abc import Mapping

from ..._model.releases import versions
from ..description import INGRESS, AddOn
from ..traefik.description import TRAEFIK

# From each minor of Traefik on, the oldest release that has all the kinds it watches. Without one, it serves no route.
_NEEDED = {(3, 6): "1.4.0", (3, 7): "1.5.1", (3, 8): "1.6.1"}


def too_old(chosen: Mapping[str, str]) -> str | None:
    """Why this version of Gateway API does not do for this version of Traefik."""
    needed = [each for first, each in _NEEDED.items() if versions.numbers(chosen["traefik"]) >= first]
    if needed and versions.numbers(chosen["gateway_api"])[:2] < versions.numbers(needed[-1])[:2]:
        return (
            f"Traefik {chosen['traefik']} serves no route with Gateway API {chosen['gateway_api']}. "
            f"Add gateway_api: {needed[-1]}."
        )
    return None


GATEWAY_API = AddOn(
    name="gateway_api",
    title="Gateway API",
    role=INGRESS,
    module="gateway_api",
    options={"version": "versions.gateway_api", "checksum": "checksums.gateway_api"},
    switch="ingress_gateway_api",
    requires=TRAEFIK,
    is_early=True,
    version="1.5.1",
    manifest_url="https://github.com/kubernetes-sigs/gateway-api/releases/download/v{version}/standard-install.yaml",
)
