"""The options of the ingress, checked together, and the nodes that it runs on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..._model.base import addresses
from ..._model.base.errors import PortsideError, refuse, setting
from ..._model.base.values import Json, dig, option, required
from ..._model.node import labels_and_taints
from ..._model.ports import placeholders, ports
from ..._model.releases import images, versions
from . import arguments, pod_limits, services
from . import manifest as traefik

_OWN_LABELS = {*traefik.LABELS, *placeholders.UNPROXIED, "pod-security.kubernetes.io/enforce"}


def settings(options: Mapping[str, Any]) -> traefik.Settings:
    """Parse and check the module's options. The certificate is left out, as it may be in the cluster."""
    http_port, https_port = (required(options, name, ports.public_port) for name in ("http_port", "https_port"))
    if http_port == https_port:
        raise PortsideError(f"{setting('http_port')} and {setting('https_port')} are the same. Change one of them.")
    found = traefik.Settings(
        traefik.image(required(options, "version", versions.version), option(options, "image", images.reference)),
        http_port,
        https_port,
        options["mode"],
        options["redirect_https"],
        options["gateway_api"],
        option(options, "extra_args", arguments.normalise) or {},
        option(options, "labels", labels_and_taints.labels) or {},
        option(options, "node_selector", labels_and_taints.labels) or {},
        options.get("tolerations", ()),
        vip=option(options, "vip", floating_address),
        services=services.published(options),
        is_proxied=bool(options.get("proxied")),
    )
    refuse(
        f"{setting('tcp_services')}: {each.port} is the ingress's port for HTTP or HTTPS. Choose another."
        for each in found.services
        if each.protocol == "tcp" and each.port in (http_port, https_port)
    )
    if taken := set(found.labels) & _OWN_LABELS:
        raise PortsideError(f"{setting('labels')}: the ingress depends on its own {min(taken)}. Choose another label.")
    with_file = [name for name in ("default_certificate", "tcp_services", "udp_services") if options[name]]
    if with_file and any(name.lower().startswith("providers.file") for name in found.extra_args):
        raise PortsideError(
            f"{setting(with_file[0])} uses providers.file, and so does {setting('extra_args')}. Keep one."
        )
    limits = pod_limits.findings(found, None)
    refuse(f"{setting('extra_args')}: {sentence}" for sentence, is_sure in limits if is_sure)
    return found


def floating_address(value: object) -> str:
    return addresses.floating_address(value, place_of_name="your DNS")


def selected(nodes: Iterable[Json], selector: Mapping[str, str]) -> list[Json]:
    """The nodes that have all of the selector's labels."""
    return [node for node in nodes if selector.items() <= dig(node, "metadata", "labels", default={}).items()]


def no_node_matches(selector: Mapping[str, str]) -> PortsideError:
    """The error for a node selector that matches nothing."""
    written = ",".join(f"{key}={value}" for key, value in selector.items())
    return PortsideError(
        f"the ingress's node_selector {written} matches no node, so no port would answer. "
        "Label a node, as with portside_node_labels."
    )
