"""What node_diagnose must know of one host's settings."""

from __future__ import annotations

from ...module_utils._model.base.values import Json
from ...module_utils._model.node import containerd_config
from ..inventory import effective, fetching

_PASSED_ON = (
    *("http_proxy", "https_proxy", "proxy_username", "proxy_password", "no_proxy", "ca_certificates"),
    *("download_mirrors", "registry_mirrors", "node_name", "node_address", "control_plane_endpoint"),
    *("kubernetes_version", "versions", "checksums", "containerd", "service_cidr", "allow_irreversible"),
)


def for_host(given: Json, is_control_plane: bool) -> Json:
    """The option `wanted` of node_diagnose. `given` has all settings, as the host's variables have them."""
    return {
        **{name: given[name] for name in _PASSED_ON},
        "cluster_no_proxy": effective.cluster_no_proxy(given, given, given["node_cidrs"]),
        "has_registry_config": containerd_config.has_registry_settings(given["containerd_config"]),
        "images": fetching.node_images(given, is_control_plane),
        "urls": fetching.manifest_urls(given) if is_control_plane else [],
    }
