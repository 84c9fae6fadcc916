"""Keep the proxy in a Secret, and the CAs in a ConfigMap, in the namespaces whose pods need them."""

from __future__ import annotations

import base64
import json
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from ..._host.kube.kubectl import APPLY, Kubectl, parse
from ..._host.proxy import trust
from ..._model.base import addresses
from ..._model.base.errors import PREFIX, PortsideError
from ..._model.base.values import Json, dig, required
from ..._model.health import health
from ..._model.kube import objects, references
from ..._model.node.labels_and_taints import CONTROL_PLANE
from ..._model.proxy import no_proxy, pod_variables
from ..._model.proxy.proxy import ProxySettings
from ..kube import kube_apply, namespaces
from ..plan import Options, Plan
from . import node_proxy

SECRET, CONFIG_MAP = "portside-proxy", "portside-ca"
# The label by which we find ours, and the annotation that says when the content last changed.
_OURS, _CHANGED = "portside.k8s/proxy", "portside.k8s/changed"


def plan(options: Options) -> Plan:
    kubectl, names = Kubectl(options["kubeconfig"]), required(options, "namespaces", addresses.namespaces)

    def planner(result: Plan) -> None:
        wanted = _objects(result, names, settings_for_pods(kubectl, options)) if names else []
        for name in names:
            namespaces.ensure(result, kubectl, name)
        outdated = []
        for item, twin in zip(wanted, objects.pair(wanted, parse(kubectl.lookup(wanted)))):
            outdated += _converge(result, kubectl, item, twin)
        dropped = [item for item in _made_by_us(kubectl) if item["metadata"]["namespace"] not in names]
        for item in dropped:
            result.change(f"{objects.label(item)} deleted", partial(kubectl.on, [item], "delete", "--ignore-not-found"))
        _warn_of_pods(result, kubectl, outdated, dropped)

    return (
        kube_apply.once_there_is_a_cluster(kubectl, "give the namespaces the proxy", planner)
        if names or kubectl.has_cluster
        else Plan()
    )


def settings_for_pods(kubectl: Kubectl, options: Options) -> ProxySettings:
    """This control plane's proxy, with a no_proxy that is the same whichever control plane acts.

    It has the API's own address, for a client that knows no CIDRs.
    """
    settings = node_proxy.for_one_call(options)
    planes = kubectl.get("nodes", f"--selector={CONTROL_PLANE}")
    hosts = [host for node in planes for host in (node["metadata"]["name"], *health.internal_addresses(node))]
    hosts += [
        each
        for api in kubectl.get("service", "kubernetes", "--namespace=default")
        for each in api["spec"]["clusterIPs"]
    ]
    entries = no_proxy.for_cluster(domain=None, networks=(), hosts=hosts)
    return replace(settings, cluster_no_proxy=sorted({*settings.cluster_no_proxy, *entries}))


def _objects(result: Plan, names: Iterable[str], settings: ProxySettings) -> list[Json]:
    variables = pod_variables.of(settings)
    if variables and pod_variables.JAVA_OPTIONS not in variables:
        result.warnings.append(f"The Secret {SECRET} lacks Java's variables, as no_proxy is too long in its spelling.")
    contents = {
        ("Secret", SECRET): {name: base64.b64encode(value.encode()).decode() for name, value in variables.items()},
        ("ConfigMap", CONFIG_MAP): {"ca.crt": trust.whole_bundle(settings.ca_certificates)},
    }
    return [
        {**objects.named("v1", kind, name, namespace), "data": data}
        for namespace in names
        for (kind, name), data in contents.items()
    ]


def _converge(result: Plan, kubectl: Kubectl, item: Json, live: Json | None) -> list[Json]:
    """Plan the object, with no diff: it is a password, or 200 KiB. Returns it if pods may have an older version."""
    if live and not dig(live, "metadata", "labels", _OURS):
        raise PortsideError(
            f"{objects.label(live)} is somebody else's. Delete it, or drop that namespace from the list."
        )
    if live and (live.get("data") or {}) == item["data"]:
        return [live] if dig(live, "metadata", "annotations", _CHANGED) else []

    def stamped() -> Json:
        now = {_CHANGED: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())} if live else {}
        return {**item, "metadata": {**item["metadata"], "labels": {_OURS: "true"}, "annotations": now}}

    # An apply would keep a key that somebody has added.
    verb = ("replace", "--field-manager=portside") if live else APPLY
    result.change(f"{objects.label(item)} {'updated' if live else 'created'}", lambda: kubectl.on([stamped()], *verb))
    return [stamped()] if live else []


def _made_by_us(kubectl: Kubectl) -> list[Json]:
    return [
        objects.named("v1", kind, name, each["metadata"]["namespace"])
        for kind, name in (("Secret", SECRET), ("ConfigMap", CONFIG_MAP))
        for path in [f"/api/v1/{kind.lower()}s?labelSelector={_OURS}&fieldSelector=metadata.name%3D{name}"]
        for each in json.loads(kubectl.raw(path).stdout)["items"]
    ]


def _warn_of_pods(result: Plan, kubectl: Kubectl, outdated: list[Json], dropped: list[Json]) -> None:
    """Name the workloads that started before their proxy or their CAs changed, and those that lose them."""
    places = sorted({item["metadata"]["namespace"] for item in (*outdated, *dropped)})
    for namespace in places:
        pods = kubectl.get("pods", f"--namespace={namespace}")
        stale, bereft = set(), set()
        for item in (each for each in (*outdated, *dropped) if each["metadata"]["namespace"] == namespace):
            users = [pod for pod in pods if references.uses(pod, item["kind"], item["metadata"]["name"])]
            if changed := dig(item, "metadata", "annotations", _CHANGED):
                stale |= {references.workload(pod) for pod in users if (references.started_at(pod) or "~") < changed}
            else:
                bereft |= set(map(references.workload, users))
        if stale:
            result.warnings.append(
                f"In the namespace {namespace}, these still run with the old proxy or CAs: {' '.join(sorted(stale))}. "
                f"Restart them, as with `kubectl rollout restart --namespace={namespace}`."
            )
        if bereft:
            result.warnings.append(
                f"The namespace {namespace} has left {PREFIX}proxy_namespaces, so these will not start again: "
                f"{' '.join(sorted(bereft))}. List it again, or take {SECRET} and {CONFIG_MAP} out of them."
            )
