"""Install the user's own pod network, from objects and charts. A copy of one that we know gets the pod CIDR."""

from __future__ import annotations

from functools import partial
from itertools import groupby

from ..._host.kube.kubectl import Kubectl
from ..._model.base import addresses
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, option, required
from ..._model.helm import charts
from ..._ops.helm import helm_release
from ..._ops.helm.release import Release
from ..._ops.kube import cni_add_ons, kube_apply, namespaces
from ..._ops.manifests import manifests_entry
from ..._ops.plan import Options, Plan
from ..registry import POD_NETWORKS
from .description import MANIFESTS

_FORMS = ({"src"}, {"definition"}, {"kustomization"})


def plan(options: Options) -> Plan:
    kubectl = Kubectl(options["kubeconfig"])
    pod_cidr, service_cidr = (required(options, name, addresses.cluster_cidr) for name in ("pod_cidr", "service_cidr"))
    metadata = {"name": "portside-network", "namespace": "kube-system"}
    data = {"POD_CIDR": pod_cidr, "SERVICE_CIDR": service_cidr}

    def objects_of(result: Plan, sources: list[Json]) -> list[Json]:
        found = []
        for source in sources:
            items = kube_apply.read_entry(source, options)
            found += namespaces.plan_for(result, kubectl, items, option(source, "namespace", addresses.namespace))
        for network in POD_NETWORKS.values():
            found = network.adapt_copy(found, pod_cidr, options["tolerations"]) or found
        return found

    def planner(result: Plan) -> None:
        cni_add_ons.refuse_other_add_on(kubectl, MANIFESTS.name)
        parts: list[list[Json] | Release] = [
            [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}]
        ]
        for are_charts, sources in groupby(_checked(options["sources"]), lambda source: "chart" in source):
            if are_charts:
                parts += [Release(kubectl, helm_release.chart_of(source), options) for source in sources]
            else:
                parts.append(objects_of(result, list(sources)))
        releases = [part for part in parts if isinstance(part, Release)]
        helm_release.once_prepared(result, releases, options, partial(_converge, kubectl, parts, options))

    return kube_apply.once_there_is_a_cluster(kubectl, f"install the pod network ({MANIFESTS.name})", planner)


def _converge(kubectl: Kubectl, parts: list[list[Json] | Release], options: Options, result: Plan) -> None:
    """The charts' objects are part of the set, so that the health check knows them."""

    def plan_applying() -> None:
        for part in parts:
            if isinstance(part, Release):
                manifests_entry.converge_release(result, kubectl, part)
            else:
                kube_apply.converge(result, kubectl, part, None)

    wanted = [item for part in parts for item in (part.objects if isinstance(part, Release) else part)]
    cni_add_ons.converge(result, kubectl, MANIFESTS.name, wanted, options, plan_applying)


def _checked(sources: object) -> list[Json]:
    if not isinstance(sources, list) or not sources:
        raise PortsideError("sources: expected a list of entries, each with a src, a definition or a chart.")
    for source in sources:
        keys = set(source) if isinstance(source, dict) else set()
        if not (keys <= {*charts.KEYS, "files"} if "chart" in keys else keys - {"namespace"} in _FORMS):
            raise PortsideError(
                "sources: each entry has a src or a definition, and may have a namespace; or it is a chart."
            )
    return sources
