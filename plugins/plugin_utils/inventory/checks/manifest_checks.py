"""Check the objects of portside_manifests against the other settings. Only the node knows a URL's or a chart's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ....module_utils._addons import registry
from ....module_utils._addons.traefik import manifest as traefik
from ....module_utils._model.base import addresses, amounts
from ....module_utils._model.base.errors import PREFIX
from ....module_utils._model.base.values import Json, dig
from ....module_utils._model.kube import objects
from ....module_utils._model.ports import ports
from .. import manifests
from ..inventory import Inventory
from . import networking

# The objects that a setting writes too. Each run would undo the other's work.
_OURS = {
    "ConfigMap kube-system/coredns": "corefile",
    "ConfigMap kube-system/kube-proxy": "kube_proxy_config",
    "ConfigMap kube-system/kubelet-config": "kubelet_config",
    "ConfigMap kube-system/kubeadm-config": "cluster_config",
}
# Versions that old guides have, and that no Kubernetes of ours serves. Each with today's.
_REMOVED = {
    **dict.fromkeys(("apps/v1beta1", "apps/v1beta2"), "apps/v1"),
    "extensions/v1beta1": "networking.k8s.io/v1 for an Ingress, and apps/v1 for a workload",
    "batch/v1beta1": "batch/v1",
    "policy/v1beta1": "policy/v1",
    "policy/v1beta1 PodSecurityPolicy": "a namespace's labels for Pod Security",
    **{
        f"{group}.k8s.io/v1beta1 {kind}": f"{group}.k8s.io/v1"
        for group, kinds in {
            "networking": "Ingress IngressClass",
            "storage": "StorageClass CSIDriver",
            "admissionregistration": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
        }.items()
        for kind in kinds.split()
    },
    **dict.fromkeys(("autoscaling/v2beta1", "autoscaling/v2beta2"), "autoscaling/v2"),
    **{f"{group}.k8s.io/v1beta1": f"{group}.k8s.io/v1" for group in ("apiextensions", "rbac.authorization")},
}
_WITH_TEXTS = (("", "ConfigMap"), ("", "Secret"))
_GATEWAY = "gateway.networking.k8s.io"
_NGINX = "nginx.ingress.kubernetes.io/"


def check(inventory: Inventory) -> None:
    cluster, entries = inventory.cluster, inventory.objects["manifests"]
    items = manifests.known_objects(entries)
    refusals = [*_node_ports(inventory, items), *(each for item in items for each in _of_object(cluster, item))]
    warnings = [*objects.given_twice(items), *(each for item in items for each in _of_values(item))]
    warnings += [each for item in items for each in _second_network(cluster, item)]
    if all("definition" in entry for entry in entries):
        warnings += _unserved(cluster, items)
    about = f"{PREFIX}manifests: {{}}".format
    inventory.problems.extend(map(about, refusals), map(about, warnings))


def _mappings(value: object) -> list[Json]:
    """The mappings in what should be a list of them. The API server names any other mistake."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _pod(item: Json) -> object:
    workload = dig(item, "spec", "jobTemplate", default=item)
    return item.get("spec") if item["kind"] == "Pod" else dig(workload, "spec", "template", "spec")


def _containers(item: Json) -> list[Json]:
    return [*_mappings(dig(_pod(item), "initContainers")), *_mappings(dig(_pod(item), "containers"))]


def _of_object(cluster: Json, item: Json) -> Iterator[str]:
    name = objects.label(item)
    if name in _OURS and cluster[_OURS[name]]:
        yield f"{name} is what {PREFIX}{_OURS[name]} writes, and each would undo the other. Keep one."
    if today := _REMOVED.get(f"{item['apiVersion']} {item['kind']}") or _REMOVED.get(item["apiVersion"]):
        yield f"{name} is {item['apiVersion']}, which Kubernetes no longer has. Convert it to {today}."
    address = str(dig(item, "spec", "clusterIP")) if item["kind"] == "Service" else ""
    if addresses.as_address(address) and not addresses.within(address, cluster["service_cidr"].split(",")):
        yield f"{name} has the clusterIP {address}, outside {PREFIX}service_cidr {cluster['service_cidr']}. Remove it."
    # With a node selector, the ingress may leave other nodes' ports free.
    key = "containerPort" if dig(_pod(item), "hostNetwork") else "hostPort"
    for port in (port for each in _containers(item) for port in _mappings(each.get("ports"))):
        held = networking.published(cluster, "udp" if port.get("protocol") == "UDP" else "tcp")
        if port.get(key) in list(held) and port.get("protocol") != "SCTP" and not cluster["ingress_node_selector"]:
            yield (
                f"{name} wants the host port {port[key]}, which the ingress has on every node. "
                f"Choose another, or set {PREFIX}ingress: none."
            )


def _node_ports(inventory: Inventory, items: list[Json]) -> Iterator[str]:
    cluster = inventory.cluster
    allowed = ports.port_set(cluster["node_port_range"])
    holders: dict[Any, str] = dict.fromkeys(networking.reserved_ports(inventory), "is reserved")
    holders |= dict.fromkeys(networking.public_ports(cluster), "is the ingress's")
    for item in objects.distinct(each for each in items if objects.group_kind(each) == ("", "Service")):
        name, wanted = objects.label(item), [port.get("nodePort") for port in _mappings(dig(item, "spec", "ports"))]
        for number in sorted({each for each in wanted if isinstance(each, int) and each}):
            if number in holders:
                yield f"{name} wants the node port {number}, which {holders[number]}. Choose another."
            elif number not in allowed:
                yield (
                    f"{name} wants the node port {number}, outside {PREFIX}node_port_range "
                    f"{cluster['node_port_range']}. Choose another, or widen that."
                )
            holders.setdefault(number, f"{name} has too")


def _of_values(item: Json) -> Iterator[str]:
    """A warning for each value that YAML or a unit has made something else of than was meant."""
    texts = [dig(item, "metadata", "labels"), dig(item, "metadata", "annotations")]
    texts += [item.get(key) for key in ("data", "stringData") if objects.group_kind(item) in _WITH_TEXTS]
    texts += [
        {str(entry.get("name")): entry.get("value")}
        for each in _containers(item)
        for entry in _mappings(each.get("env"))
    ]
    for key in (key for each in _mappings(texts) for key in each if isinstance(each[key], (int, float))):
        yield f"{objects.label(item)}: {key} is read as a number or a boolean, and must be text. Put it in quotes."
    for holder in (*_containers(item), item.get("spec")):
        for section in ("requests", "limits"):
            for resource in ("memory", "ephemeral-storage", "storage"):
                if advice := amounts.in_thousandths(dig(holder, "resources", section, resource)):
                    yield f"{objects.label(item)}: {section}.{resource}: {advice}"


def _second_network(cluster: Json, item: Json) -> Iterator[str]:
    known = "|".join(registry.POD_NETWORKS)
    is_network = item["kind"] == "DaemonSet" and re.fullmatch(
        rf"(kube-)?({known})(-node|-ds)?", item["metadata"]["name"]
    )
    if is_network and cluster["cni"] != "none":
        yield f"{objects.label(item)} is a pod network, beside that of {PREFIX}cni. Move it to {PREFIX}cni_manifests."


def _unserved(cluster: Json, items: list[Json]) -> Iterator[str]:
    """A warning for each Ingress or route that neither our ingress nor one among the objects would serve as written."""
    if cluster["ingress"] != traefik.NAME:
        return
    classes = {traefik.NAME, *(item["metadata"]["name"] for item in items if item["kind"] == "IngressClass")}
    has_gateway_api = cluster["ingress_gateway_api"] or any(objects.defined_kind(item)[0] == _GATEWAY for item in items)
    for item in items:
        name, notes = objects.label(item), dig(item, "metadata", "annotations", default={})
        if objects.group_kind(item)[0] == _GATEWAY and not has_gateway_api:
            yield f"{name} needs Gateway API. Set {PREFIX}ingress_gateway_api: true."
        if item["kind"] == "Ingress" and isinstance(notes, dict):
            wanted = str(
                dig(item, "spec", "ingressClassName") or notes.get("kubernetes.io/ingress.class", traefik.NAME)
            )
            if wanted not in classes:
                yield f"{name} is for the class {wanted}, so Traefik ignores it. Write {traefik.NAME}, or no class."
            elif wanted == traefik.NAME and (ignored := [key for key in notes if key.startswith(_NGINX)]):
                yield f"{name} has {ignored[0]}, which Traefik ignores. Remove it."
