"""flannel's published manifest, adapted as data."""

from __future__ import annotations

import copy
import json
from collections.abc import Sequence

from ..._model.base import addresses
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, pretty
from ..._model.kube import objects
from ..._model.releases import images

_DAEMON = "kube-flannel"
_NETWORK, _CNI = "net-conf.json", "cni-conf.json"
USUAL_BACKEND = "vxlan"
BACKENDS = (USUAL_BACKEND, "host-gw", "wireguard")


def adapted(
    published: list[Json],
    pod_cidr: str,
    tolerations: Sequence[Json],
    image: str | None = None,
    plugin_image: str | None = None,
    mtu: int | None = None,
    backend: str = USUAL_BACKEND,
) -> list[Json] | None:
    """The objects with the cluster's pod network and images. None if they are not flannel's."""
    items, cidrs = copy.deepcopy(published), addresses.by_family(pod_cidr)
    if not (parts := objects.data_and_container(items, _NETWORK, _DAEMON)):
        return None
    settings, daemon = parts
    networks: Json = {"Network": cidrs[4]} if 4 in cidrs else {"EnableIPv4": False}
    networks.update({"EnableIPv6": True, "IPv6Network": cidrs[6]} if 6 in cidrs else {})
    networks.update({"Backend": {"Type": backend}} if backend != USUAL_BACKEND else {})
    if mtu:
        settings[_CNI] = _with_mtu(settings.get(_CNI, ""), mtu)
    try:
        settings[_NETWORK] = pretty({**json.loads(settings[_NETWORK]), **networks})
    except (ValueError, TypeError):
        raise PortsideError(f"its {_NETWORK} is not a JSON object.") from None
    # flannel would otherwise follow the default route, whatever the node's address is.
    if not any(str(word).lstrip("-").startswith("iface") for word in daemon.get("args") or []):
        address = {"name": "NODE_ADDRESS", "valueFrom": {"fieldRef": {"fieldPath": "status.hostIP"}}}
        daemon.setdefault("env", []).append(address)
        daemon.setdefault("args", []).append("--iface=$(NODE_ADDRESS)")
    for item in items:
        objects.tolerate(item, tolerations)
        objects.note_settings(item, mtu=mtu, backend=None if backend == USUAL_BACKEND else backend)
        for container in objects.containers(item):
            given = plugin_image if container.get("name") == "install-cni-plugin" else image
            container["image"] = images.chosen(given, container.get("image", ""))
    return items


def _with_mtu(text: str, mtu: int) -> str:
    """flannel's CNI configuration with the pods' MTU. The backend's own would not change on a tunnel that exists."""
    try:
        configuration = json.loads(text)
        next(each for each in configuration["plugins"] if each["type"] == "flannel")["delegate"]["mtu"] = mtu
    except (ValueError, TypeError, KeyError, StopIteration):
        raise PortsideError(f"its {_CNI} is not a CNI configuration with flannel's plugin.") from None
    return pretty(configuration)
