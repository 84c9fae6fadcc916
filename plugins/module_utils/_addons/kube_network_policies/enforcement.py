"""What enforces NetworkPolicies, and what to say where nothing does."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..._model.base.errors import PREFIX
from ..._model.base.values import Json, dig
from ..._model.kube import objects
from .. import registry
from .description import NETWORK_POLICIES

SETTING = PREFIX + NETWORK_POLICIES.setting
# The pod networks that leave NetworkPolicies to something else.
NETWORKS = [name for name, each in registry.POD_NETWORKS.items() if not registry.ADD_ONS[name].policy_containers]
_CONTAINERS = (*registry.of_all("policy_containers"), "kube-router", "antrea-agent")
_MOST_NAMED = 50
FIX = (
    f"Set {SETTING}: true to enforce them, which needs the kernel module {NETWORK_POLICIES.kernel_modules[0]}, "
    "or false to create them all the same."
)


def policies(items: Iterable[Json]) -> list[Json]:
    return [item for item in items if objects.group_kind(item) == ("networking.k8s.io", "NetworkPolicy")]


def enforcers(items: Iterable[Json]) -> list[Json]:
    """The DaemonSets that enforce NetworkPolicies. A mirror may rename an image, so the containers' names tell."""

    def enforces(container: object) -> bool:
        is_off = "--run-firewall=false" in str(dig(container, "args"))  # kube-router's
        return dig(container, "name") in _CONTAINERS and not is_off

    listed = ((item, dig(item, "spec", "template", "spec", "containers")) for item in items)
    return [
        item
        for item, containers in listed
        if item["kind"] == "DaemonSet" and isinstance(containers, list) and any(map(enforces, containers))
    ]


def named(items: Sequence[Json]) -> str:
    more = f" and {len(items) - _MOST_NAMED} more" if items[_MOST_NAMED:] else ""
    return ", ".join(map(objects.label, items[:_MOST_NAMED])) + more


def warning(items: Sequence[Json], cni: str) -> str:
    return (
        f'Nothing enforces {named(items)}, as {cni} ignores NetworkPolicies. See "NetworkPolicies" in docs/networks.md.'
    )


def refusal(items: Sequence[Json], cni: str) -> str:
    return f"{named(items)} would have no effect, as {cni} ignores NetworkPolicies. {FIX}"


def second_enforcer(item: Json) -> str:
    return f"{objects.label(item)} enforces NetworkPolicies too. Remove it, or set {SETTING}: false."
