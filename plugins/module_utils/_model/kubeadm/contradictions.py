"""Flags and fields that are each fine alone, but with which a component does not start, or a cluster does not work."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress

from ..base import addresses, values
from ..base.errors import setting
from ..base.values import Json, dig
from ..control_plane.components import APISERVER, Component
from ..control_plane.flags import Flags
from . import address_plan, tuning
from .kubeadm_config import CLUSTER, KUBE_PROXY, KUBELET


def problems(listed: Mapping[Component, Flags], tree: Json, has_all_flags: bool = False) -> Iterator[str]:
    """A sentence for each contradiction among the components' flags and the fields of kubeadm's documents."""
    subject, apiserver = setting("apiserver_args"), listed.get(APISERVER, {})
    yield from (each.sentence for each in tuning.findings(listed, tree, has_all_flags) if each.rule.is_refused)
    enabled = values.words(apiserver.get("enable-admission-plugins"))
    for plugin in sorted(set(enabled).intersection(values.words(apiserver.get("disable-admission-plugins")))):
        yield f"{subject}: {plugin} is in enable-admission-plugins and in disable-admission-plugins. Keep one."
    yield from (f"{setting(KUBELET)}: {problem}" for problem in _of_kubelet(tree.get(KUBELET) or {}))
    networks = dig(tree, KUBE_PROXY, "nodePortAddresses", default=[])
    if "primary" in networks and len(networks) > 1:
        yield f'{setting(KUBE_PROXY)}: nodePortAddresses has "primary" beside CIDRs. Keep one or the other.'
    for address in filter(None, (addresses.as_address(str(each)) for each in networks)):
        yield f"{setting(KUBE_PROXY)}: nodePortAddresses takes networks. Write {address}/{address.max_prefixlen}."
    own, domain = dig(tree, KUBELET, "clusterDomain"), dig(tree, CLUSTER, "networking", "dnsDomain")
    if own and domain and own.lower().rstrip(".") != domain and not tree.get("Corefile"):
        yield (
            f'{setting(KUBELET)}: clusterDomain is "{own}" and {setting("cluster_domain")} is "{domain}", '
            f"so pods would find no Service by its name. Set only {setting('cluster_domain')}."
        )


def warnings(listed: Mapping[Component, Flags], tree: Json) -> Iterator[str]:
    """A sentence for each likely contradiction. These are not refused, as the node may have the missing part."""
    yield from (each.sentence for each in tuning.findings(listed, tree, True) if not each.rule.is_refused)
    kubelet, proxy, pod_cidr, service_cidr = map(setting, (KUBELET, KUBE_PROXY, "pod_cidr", "service_cidr"))
    pods, services = (dig(tree, CLUSTER, "networking", name) for name in ("podSubnet", "serviceSubnet"))
    for server in map(str, values.items(dig(tree, KUBELET, "clusterDNS"))):
        # A cache on each node has a link-local address.
        if services and not addresses.within(server, [*services.split(","), "169.254.0.0/16", "fd00::/8", "fe80::/10"]):
            yield f"{kubelet}: clusterDNS {server} is outside {service_cidr} {services}, so it is not CoreDNS."
    own = dig(tree, KUBE_PROXY, "clusterCIDR")
    if own and pods and not any(_overlaps(each, pods) for each in own.split(",")):
        yield f"{proxy}: clusterCIDR {own} is not {pod_cidr} {pods}, so pods' own addresses get lost. Remove it."


def _overlaps(cidr: str, pods: str) -> bool:
    with suppress(ValueError):
        return any(address_plan.overlaps(cidr.strip(), each) for each in pods.split(","))
    return False


def _of_kubelet(kubelet: Json) -> Iterator[str]:
    for signal, limit in dig(kubelet, "evictionSoft", default={}).items():
        is_off = limit in ("0%", "100%")
        if not is_off and dig(kubelet, "evictionSoftGracePeriod", signal) is None:
            yield f"evictionSoft has {signal}, and evictionSoftGracePeriod does not. Add it there, like 90s."
    if kubelet.get("serializeImagePulls") and dig(kubelet, "maxParallelImagePulls", default=1) > 1:
        yield "serializeImagePulls is true, and maxParallelImagePulls is above 1. Keep one."
