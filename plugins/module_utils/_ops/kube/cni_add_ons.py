"""Install a pod network that consists of Kubernetes objects."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..._addons.description import CNI, OLD_MTU, AddOn
from ..._host.kube.kubectl import Kubectl
from ..._model.base import addresses, urls
from ..._model.base.errors import NEW_CLUSTER, PortsideError, about
from ..._model.base.values import Json, dig, required
from ..._model.kube import objects
from ..._model.releases import versions
from ..kubeadm import add_on_config
from ..plan import Options, Plan
from . import add_on, kube_apply


def plan_release(options: Options, network: AddOn, adapt: Callable[..., list[Json] | None]) -> Plan:
    """Install a published manifest. `adapt` is like PodNetwork.adapt_copy."""
    pod_cidr = required(options, "pod_cidr", addresses.cluster_cidr)

    def load() -> list[Json]:
        version = required(options, "version", versions.version)
        source = options["src"] or network.manifest_url.format(version=version)
        published = kube_apply.load_release(f"{network.name} {version}", source, options)
        with about(urls.public(source) if "://" in source else source):
            if (adapted := adapt(published, pod_cidr, options["tolerations"])) is None:
                raise PortsideError(f"this is not {network.title}'s manifest: it lacks its ConfigMap or its DaemonSet.")
        return adapted

    return plan(options, network.name, load)


def plan(options: Options, name: str, load: Callable[[], list[Json]]) -> Plan:
    """Install the objects that `load` returns, unless the cluster runs another pod network."""
    kubectl = Kubectl(options["kubeconfig"])

    def planner(result: Plan) -> None:
        refuse_other_add_on(kubectl, name)
        converge(result, kubectl, name, load(), options)

    return kube_apply.once_there_is_a_cluster(kubectl, f"install the pod network ({name})", planner)


def refuse_other_add_on(kubectl: Kubectl, name: str) -> None:
    if (running := add_on.recorded(kubectl, CNI)["name"]) not in (None, name):
        raise PortsideError(f"the CNI cannot change from {running} to {name} on a running cluster.")


def converge(
    result: Plan,
    kubectl: Kubectl,
    name: str,
    wanted: list[Json],
    options: Options,
    plan_applying: Callable[[], None] | None = None,
) -> None:
    """Plan the pod network's objects. `plan_applying` is that of add_on.converge."""
    record, timeout = add_on.recorded(kubectl, CNI), kube_apply.wait_seconds(options)
    _refuse_other_network(kubectl, record["objects"], wanted)
    previous = _before_other_settings(result, kubectl, wanted) if record["name"] else []
    with result.on_failure(partial(_roll_back, kubectl, previous, timeout)):
        add_on.converge(result, kubectl, CNI, name, wanted, timeout, plan_applying)
    if not record["name"] and timeout is not None:
        result.then(partial(_replace_waiting_dns, kubectl))


def _replace_waiting_dns(kubectl: Kubectl) -> None:
    """Delete the CoreDNS pods that have a node and no address, so that new ones start at once.

    A node counts as Ready with the network's file, a moment before the network works. The kubelet then waits 10 to 15 s
    before it tries such a pod again.
    """
    pods = add_on_config.DNS.pods(kubectl)
    waiting = [pod for pod in pods if dig(pod, "spec", "nodeName") and not dig(pod, "status", "podIP")]
    kubectl.on(map(objects.reference, waiting), "delete", "--ignore-not-found", "--wait=false")


def _before_other_settings(result: Plan, kubectl: Kubectl, wanted: list[Json]) -> list[Json]:
    """The running ConfigMaps and DaemonSets, if the MTU or the backend changes."""
    live = kube_apply.observe(kubectl, [item for item in wanted if item["kind"] in ("ConfigMap", "DaemonSet")])[0]
    changed = objects.noted_settings(live) ^ objects.noted_settings(wanted)
    if live and changed:
        result.warnings.append(OLD_MTU)
    return [objects.comparable(item) for item in live] if changed else []


def _roll_back(kubectl: Kubectl, previous: list[Json], timeout: int | None, error: PortsideError) -> None:
    if previous:
        with about(f"The pod network failed with its new settings: {error}\nIt fails with the old ones too"):
            kube_apply.converge(undo := Plan(), kubectl, previous, timeout)
            undo.execute()
        raise PortsideError(f"The change of the pod network was rolled back: {error}")


def _refuse_other_network(kubectl: Kubectl, old: list[Json], new: list[Json]) -> None:
    """Refuse manifests that share no workload with the running ones: they are another network."""

    def workloads(items: list[Json]) -> dict[str, Json]:
        return objects.by_name(item for item in items if item["kind"] in ("DaemonSet", "Deployment"))

    if workloads(old) and not set(workloads(old)) & set(workloads(new)):
        for item in kube_apply.observe(kubectl, list(workloads(old).values()))[0]:
            if {"numberAvailable", "availableReplicas"} & set(item.get("status", {})):
                raise PortsideError(
                    f"the CNI cannot change on a running cluster, and these manifests lack {objects.label(item)}. "
                    f"Set them back. {NEW_CLUSTER}"
                )
