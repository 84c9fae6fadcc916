"""Install the user's own pod network. A copy of one that we know gets the cluster's pod CIDR."""

from __future__ import annotations

from ..._model.base import addresses
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, required
from ..._ops.kube import cni_add_ons, kube_apply
from ..._ops.plan import Options, Plan
from ..._ops.proxy import node_proxy
from ..registry import POD_NETWORKS
from .description import MANIFESTS


def plan(options: Options) -> Plan:
    pod_cidr, service_cidr = (required(options, name, addresses.cluster_cidr) for name in ("pod_cidr", "service_cidr"))

    def wanted() -> list[Json]:
        settings = node_proxy.for_one_call(options)
        if not isinstance(options["sources"], list) or not options["sources"]:
            raise PortsideError("sources: expected a list of entries, each with a src or a definition.")
        found = [item for source in options["sources"] for item in kube_apply.read(_entry(source), settings)]
        for network in POD_NETWORKS.values():
            found = network.adapt_copy(found, pod_cidr, options["tolerations"]) or found
        metadata = {"name": "portside-network", "namespace": "kube-system"}
        data = {"POD_CIDR": pod_cidr, "SERVICE_CIDR": service_cidr}
        return [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}, *found]

    return cni_add_ons.plan(options, MANIFESTS.name, wanted)


def _entry(source: object) -> Json:
    if not isinstance(source, dict) or set(source) not in ({"src"}, {"definition"}):
        raise PortsideError("sources: each entry has a src or a definition, and nothing else.")
    return source
