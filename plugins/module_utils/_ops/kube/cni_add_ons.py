"""The pod networks that are Kubernetes objects: flannel, Calico and the user's own manifests."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..._addons.calico import manifest as calico
from ..._addons.flannel import manifest as flannel
from ..._host.kube.kubectl import Kubectl
from ..._model.base import addresses, urls
from ..._model.base.errors import NEW_CLUSTER, PortsideError, about
from ..._model.base.values import Json, option, required
from ..._model.kube import objects
from ..._model.releases import images, versions
from ..plan import Options, Plan
from ..proxy import node_proxy
from . import add_on, kube_apply


def plan_flannel(options: Options) -> Plan:
    image, plugin_image = (option(options, name, images.reference) for name in ("image", "cni_plugin_image"))
    adapt = partial(
        flannel.adapted,
        pod_cidr=required(options, "pod_cidr", addresses.cluster_cidr),
        image=image,
        plugin_image=plugin_image,
        tolerations=options["tolerations"],
    )
    return _plan(options, "flannel", partial(_published, options, "flannel", flannel.manifest_url, adapt))


def plan_calico(options: Options) -> Plan:
    given = option(options, "images", images.normalise) or {}
    adapt = partial(
        calico.adapted,
        pod_cidr=required(options, "pod_cidr", addresses.cluster_cidr),
        given_images={name: given[name] for name in calico.IMAGES.values() if name in given},
        tolerations=options["tolerations"],
    )
    return _plan(options, "calico", partial(_published, options, "calico", calico.manifest_url, adapt))


def plan_manifests(options: Options) -> Plan:
    pod_cidr, service_cidr = (required(options, name, addresses.cluster_cidr) for name in ("pod_cidr", "service_cidr"))

    def wanted() -> list[Json]:
        settings = node_proxy.for_one_call(options)
        if not isinstance(options["sources"], list) or not options["sources"]:
            raise PortsideError("sources: expected a list of entries, each with a src or a definition.")
        found = [item for source in options["sources"] for item in kube_apply.read(_entry(source), settings)]
        if flannel.is_in(found):
            found = flannel.adapted(found, pod_cidr, tolerations=options["tolerations"])
        elif calico.is_in(found):
            found = calico.adapted(found, pod_cidr, {}, options["tolerations"])
        metadata = {"name": "portside-network", "namespace": "kube-system"}
        data = {"POD_CIDR": pod_cidr, "SERVICE_CIDR": service_cidr}
        return [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}, *found]

    return _plan(options, "manifests", wanted)


def _entry(source: object) -> Json:
    if not isinstance(source, dict) or set(source) not in ({"src"}, {"definition"}):
        raise PortsideError("sources: each entry has a src or a definition, and nothing else.")
    return source


def _published(
    options: Options, name: str, url_of: Callable[[str], str], adapt: Callable[[list[Json]], list[Json]]
) -> list[Json]:
    version = required(options, "version", versions.version)
    source = options["src"] or url_of(version)
    published = kube_apply.load_release(f"{name} {version}", source, options)
    with about(urls.public(source) if "://" in source else source):
        return adapt(published)


def _plan(options: Options, name: str, load: Callable[[], list[Json]]) -> Plan:
    kubectl = Kubectl(options["kubeconfig"])

    def planner(result: Plan) -> None:
        record = add_on.recorded(kubectl, add_on.CNI)
        if record["name"] not in (None, name):
            raise PortsideError(f"the CNI cannot change from {record['name']} to {name} on a running cluster.")
        wanted = load()
        _refuse_other_network(kubectl, record["objects"], wanted)
        add_on.converge(result, kubectl, add_on.CNI, name, wanted, kube_apply.patience(options))

    return kube_apply.once_there_is_a_cluster(kubectl, f"install the pod network ({name})", planner)


def _refuse_other_network(kubectl: Kubectl, old: list[Json], new: list[Json]) -> None:
    """Manifests that share no workload with the running ones are another network, not a later version."""

    def workloads(items: list[Json]) -> dict[str, Json]:
        return objects.by_name(item for item in items if item["kind"] in ("DaemonSet", "Deployment"))

    if workloads(old) and not set(workloads(old)) & set(workloads(new)):
        for item in kube_apply.observe(kubectl, list(workloads(old).values()))[0]:
            if {"numberAvailable", "availableReplicas"} & set(item.get("status", {})):
                raise PortsideError(
                    f"the CNI cannot change on a running cluster, and these manifests lack {objects.label(item)}. "
                    f"Set them back. {NEW_CLUSTER}"
                )
