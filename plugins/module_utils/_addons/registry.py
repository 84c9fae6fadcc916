"""The list of add-ons. Each import is an entry, as Ansible sends a node only the files that it sees imported."""

# ruff: noqa: F401, I001
from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .description import AddOn

# Within a role, they are installed in this order.
from .flannel.description import FLANNEL
from .calico.description import CALICO
from .bridge.description import BRIDGE
from .manifests.description import MANIFESTS
from .kube_network_policies.description import NETWORK_POLICIES
from .traefik.description import TRAEFIK
from .gateway_api.description import GATEWAY_API

ADD_ONS = {each.name: each for each in list(globals().values()) if isinstance(each, AddOn)}
POD_NETWORKS = {name: each.network for name, each in ADD_ONS.items() if each.network}
PORTS = [int(port) for each in ADD_ONS.values() for _, port in each.ports_between_nodes if port]


def chosen(settings: Mapping[str, Any]) -> list[AddOn]:
    """The add-ons that these settings ask for, as the settings make them."""
    return [each.for_settings(each, settings) for each in ADD_ONS.values() if each.is_chosen(settings)]


def further_ports(settings: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The ports between the nodes that the chosen add-ons need only with these settings."""
    usual = of_all("ports_between_nodes")
    return [port for each in chosen(settings) for port in each.ports_between_nodes if port not in usual]


def of_all(field: str) -> list[Any]:
    """The entries that the add-ons have in one field of their descriptions, chosen or not."""
    return [entry for each in ADD_ONS.values() for entry in getattr(each, field)]
