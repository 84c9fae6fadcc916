"""flannel's published manifest, adapted as data."""

from __future__ import annotations

import copy
import json
from collections.abc import Sequence

from . import images, versions
from .errors import PortsideError
from .values import Json, dig, pretty

CONFIGURATION_FILE = "10-flannel.conflist"
PLUGIN_IMAGE = "ghcr.io/flannel-io/flannel-cni-plugin"
_NETWORK = "net-conf.json"


def manifest_url(version: str) -> str:
    return f"{versions.github_release('flannel-io/flannel', version)}/kube-flannel.yml"


def default_image(version: str) -> str:
    return f"ghcr.io/flannel-io/flannel:v{version}"


def adapted(
    published: list[Json],
    pod_cidr: str,
    image: str | None = None,
    plugin_image: str | None = None,
    tolerations: Sequence[Json] = (),
) -> list[Json]:
    items = copy.deepcopy(published)
    settings = [item["data"] for item in items if item["kind"] == "ConfigMap" and dig(item, "data", _NETWORK)]
    daemons = [
        container
        for item in items
        for container in dig(item, "spec", "template", "spec", "containers", default=[])
        if container.get("name") == "kube-flannel"
    ]
    if len(settings) != 1 or len(daemons) != 1:
        raise PortsideError(f"this is not flannel's manifest: it lacks {_NETWORK} or the kube-flannel container.")
    try:
        settings[0][_NETWORK] = pretty({**json.loads(settings[0][_NETWORK]), "Network": pod_cidr})
    except (ValueError, TypeError):
        raise PortsideError(f"its {_NETWORK} is not a JSON object.") from None
    # flannel would otherwise follow the default route, whatever the node's address is.
    address = {"name": "NODE_ADDRESS", "valueFrom": {"fieldRef": {"fieldPath": "status.hostIP"}}}
    daemons[0].setdefault("env", []).append(address)
    daemons[0].setdefault("args", []).append("--iface=$(NODE_ADDRESS)")
    for item in items:
        pod = dig(item, "spec", "template", "spec", default={})
        if pod and tolerations:
            pod["tolerations"] = [*pod.get("tolerations", []), *tolerations]
        for container in (*pod.get("initContainers", []), *pod.get("containers", [])):
            given = plugin_image if container.get("name") == "install-cni-plugin" else image
            container["image"] = images.chosen(given, container.get("image", ""))
    return items
