"""Calico's published manifest, adapted as data."""

from __future__ import annotations

import copy
import json
from collections.abc import Mapping, Sequence

from ..._model.base import addresses
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, pretty
from ..._model.kube import objects
from ..._model.releases import images

# Each image's name upstream, with ours.
IMAGES = {"node": "calico_node", "cni": "calico_cni", "kube-controllers": "calico_kube_controllers", "calico": "calico"}
# Calico's installer would replace these of the standard plugins with its own builds.
_KEPT_PLUGINS = {"name": "SKIP_CNI_BINARIES", "value": "flannel,host-local,loopback,portmap,tuning"}
_DAEMON = "calico-node"
_NETWORK = "cni_network_config"
# Calico's installer puts a number in its place, so the text is not JSON yet.
_MTU = "__CNI_MTU__"


def adapted(
    published: list[Json],
    pod_cidr: str,
    tolerations: Sequence[Json],
    given_images: Mapping[str, str] | None = None,
    mtu: int | None = None,
) -> list[Json] | None:
    """The objects with the cluster's pod network and images. None if they are not Calico's."""
    items, cidrs, given_images = copy.deepcopy(published), addresses.by_family(pod_cidr), given_images or {}
    if not (parts := objects.data_and_container(items, _NETWORK, _DAEMON)):
        return None
    settings, daemon = parts
    environment = {entry["name"]: entry for entry in daemon.get("env") or []}
    # Calico would otherwise take the first interface that it finds, whatever the node's address is.
    for name in ("IP_AUTODETECTION_METHOD", "IP6_AUTODETECTION_METHOD"):
        environment.setdefault(name, {"name": name, "value": "kubernetes-internal-ip"})
    environment.update({name: {"name": name, "value": value} for name, value in _variables(cidrs).items()})
    daemon["env"] = list(environment.values())
    if 6 in cidrs:
        settings[_NETWORK] = _with_families(settings[_NETWORK], cidrs)
    if mtu:
        settings["veth_mtu"] = str(mtu)
    unused = set(given_images)
    for item in items:
        objects.tolerate(item, tolerations)
        objects.note_settings(item, mtu=mtu)
        for container in objects.containers(item):
            variables = container.get("env") or []
            if container.get("name") == "install-cni" and _KEPT_PLUGINS["name"] not in (
                each["name"] for each in variables
            ):
                container["env"] = [*variables, _KEPT_PLUGINS]
            ours = IMAGES.get(images.parse(container.get("image")).name, "")
            container["image"] = images.chosen(given_images.get(ours), container["image"])
            unused.discard(ours)
    if unused:
        raise PortsideError(f"it has no image for {min(unused)} to replace. Use a registry mirror for this release.")
    return items


def _variables(cidrs: Mapping[int, str]) -> dict[str, str]:
    """calico-node's environment variables for these pod CIDRs."""
    found = {"CALICO_IPV4POOL_CIDR": cidrs.get(4, "none")}
    if 6 in cidrs:
        found.update(CALICO_IPV6POOL_CIDR=cidrs[6], IP6="autodetect")
        found.update(FELIX_IPV6SUPPORT="true", CALICO_IPV6POOL_NAT_OUTGOING="true")
    return found if 4 in cidrs else {**found, "IP": "none", "CALICO_ROUTER_ID": "hash"}


def _with_families(text: str, cidrs: Mapping[int, str]) -> str:
    """Calico's CNI configuration, set to assign addresses of exactly these families."""
    try:
        configuration = json.loads(text.replace(_MTU, json.dumps(_MTU)))
        ipam = next(plugin["ipam"] for plugin in configuration["plugins"] if plugin["type"] == "calico")
        ipam.update({f"assign_ipv{family}": json.dumps(family in cidrs) for family in (4, 6)})
    except (ValueError, TypeError, KeyError, AttributeError, StopIteration):
        raise PortsideError(f"its {_NETWORK} is not a CNI configuration with Calico's address management.") from None
    return pretty(configuration).replace(json.dumps(_MTU), _MTU)
