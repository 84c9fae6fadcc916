"""The nodes' addresses in the status of a Service, from which Traefik copies them to each Ingress and Gateway."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from functools import partial

from ..._host.kube.kubectl import Kubectl, parse
from ..._model.base.errors import SITE
from ..._model.base.values import Json, dig, nest
from ..._model.health import health
from ..._model.kube import objects
from ..._ops.kube import add_on
from ..._ops.plan import Plan
from ..description import INGRESS
from . import manifest as traefik
from . import options as ingress

# The most that a Gateway's status takes.
_GATEWAY_ADDRESSES = 16
_SERVICE = objects.named("v1", "Service", traefik.ADDRESSES, traefik.NAMESPACE)
_IN_STATUS = ("status", "loadBalancer", "ingress")


def published(kubectl: Kubectl) -> list[str] | None:
    """The addresses that are published now. None where our ingress is not installed."""
    for service in parse(kubectl.lookup([_SERVICE])):
        return [entry.get("ip", "") for entry in dig(service, *_IN_STATUS, default=[])]
    return None


def publish(result: Plan, kubectl: Kubectl, settings: traefik.Settings) -> None:
    """Publish the floating address, or else the addresses of the nodes that run the ingress."""
    found = [settings.vip] if settings.vip else _node_addresses(kubectl, settings.node_selector)
    found = found[:_GATEWAY_ADDRESSES] if settings.gateway_api else found
    result.returns["addresses"] = found
    if (published(kubectl) or []) != found:
        result.change("publish the ingress's addresses", partial(_write, kubectl, found))


def withdraw_addresses(result: Plan, kubectl: Kubectl, addresses: Collection[str]) -> None:
    """Stop publishing these addresses. Nodes that a Gateway's status had no room for take their places."""
    old = published(kubectl)
    if old is None or not addresses:
        return
    has_gateway = any(item["kind"] == "Gateway" for item in add_on.recorded(kubectl, INGRESS)["objects"])
    staying = [each for each in old if each not in addresses]
    if gone := [each for each in old if each in addresses]:
        if has_gateway and len(old) >= _GATEWAY_ADDRESSES:
            daemon_set = next(iter(parse(kubectl.lookup([traefik.DAEMON_SET]))), {})
            candidates = _node_addresses(kubectl, objects.pod_spec(daemon_set).get("nodeSelector", {}))
            staying = [each for each in candidates if each not in addresses][:_GATEWAY_ADDRESSES]
        summary = f"take {', '.join(gone)} out of the ingress's addresses"
        result.change(summary, partial(_write, kubectl, staying), _lines(old), _lines(staying))
        if not staying:
            result.warnings.append(
                "No node is left to run the ingress, so its ports do not answer. "
                f"Make portside_ingress_node_selector match another node, and run {SITE}."
            )
    if not staying:
        _clear_statuses(result, kubectl, addresses, has_gateway)


def _clear_statuses(result: Plan, kubectl: Kubectl, addresses: Collection[str], has_gateway: bool) -> None:
    """Take the addresses out of Traefik's Ingresses and Gateways, as no Traefik is left to do so."""

    def clear(item: Json, path: tuple[str, ...], key: str) -> None:
        old = dig(item, *path, default=[])
        new = [entry for entry in old if entry.get(key) not in addresses]
        if new != old:
            summary = f"take the removed addresses out of the status of {objects.label(item)}"
            result.change(summary, partial(_patch_status, kubectl, item, path, new))

    for item in kubectl.get("ingresses.networking.k8s.io", "--all-namespaces"):
        by_annotation = dig(item, "metadata", "annotations", "kubernetes.io/ingress.class", default=traefik.NAME)
        if dig(item, "spec", "ingressClassName", default=by_annotation) == traefik.NAME:
            clear(item, _IN_STATUS, "ip")
    if has_gateway:
        for item in kubectl.get("gateways.gateway.networking.k8s.io", "--all-namespaces"):
            if item["spec"]["gatewayClassName"] == traefik.NAME:
                clear(item, ("status", "addresses"), "value")


def _node_addresses(kubectl: Kubectl, selector: Mapping[str, str]) -> list[str]:
    """The addresses of the nodes that the selector matches."""
    nodes = ingress.selected(kubectl.get("nodes"), selector)
    return [address for node in nodes for address in health.internal_addresses(node)]


def _lines(addresses: Iterable[str]) -> str:
    return "".join(f"{each}\n" for each in addresses)


def _write(kubectl: Kubectl, addresses: list[str]) -> None:
    """Put these addresses into the status of the Service."""
    # In this mode no proxy takes the address for its own.
    _patch_status(kubectl, _SERVICE, _IN_STATUS, [{"ip": each, "ipMode": "Proxy"} for each in addresses])


def _patch_status(kubectl: Kubectl, item: Json, path: tuple[str, ...], entries: list[Json]) -> None:
    group, kind, name, namespace = objects.identity(item)
    target = (f"{kind.lower()}.{group}".rstrip("."), name, f"--namespace={namespace}", "--subresource=status")
    kubectl.patch(nest(path, entries), *target)
