"""The definitions of Gateway API."""

from __future__ import annotations

from ..description import INGRESS, AddOn
from ..traefik.description import TRAEFIK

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
