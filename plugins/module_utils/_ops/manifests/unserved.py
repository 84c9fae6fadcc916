"""Objects that the API server takes, and that nothing in a kubeadm cluster acts on until an add-on does."""

from __future__ import annotations

import json
from contextlib import suppress

from ..._host.kube.kubectl import Kubectl
from ..._host.system import commands
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig
from ..._model.kube import objects

_RECIPES = "docs/add-ons.md has"
_DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class"
# The API that serves each type of an autoscaler's metric.
_METRICS = {
    **dict.fromkeys(("Resource", "ContainerResource"), "metrics.k8s.io"),
    **dict.fromkeys(("Pods", "Object"), "custom.metrics.k8s.io"),
    "External": "external.metrics.k8s.io",
}
# For a controller to act on an object that this run has made.
_GRACE_SECONDS = 3


def everything(kubectl: Kubectl, timeout: int) -> list[str]:
    """A warning for each claim, LoadBalancer and autoscaler in the cluster that nothing will serve."""
    found: list[str] = []

    def obstacle() -> str | None:
        found[:] = [*claims(kubectl), *_load_balancers(kubectl)]
        return "\n".join(found)

    commands.wait(obstacle, min(timeout, _GRACE_SECONDS), interval=1)
    return found + _autoscalers(kubectl)


def claims(kubectl: Kubectl) -> list[str]:
    listed = _listed(kubectl, "/api/v1/persistentvolumeclaims", "PersistentVolumeClaim")
    pending = [
        each for each in listed if dig(each, "status", "phase") == "Pending" and not each["spec"].get("volumeName")
    ]
    if not pending:
        return []
    classes = objects.by_name(_listed(kubectl, "/apis/storage.k8s.io/v1/storageclasses", "StorageClass"))
    default = next(
        (name for name, each in classes.items() if dig(each, "metadata", "annotations", _DEFAULT_CLASS) == "true"), None
    )
    volumes = _listed(kubectl, "/api/v1/persistentvolumes", "PersistentVolume")
    free = {
        each["spec"].get("storageClassName", "")
        for each in volumes
        if dig(each, "status", "phase") in ("Available", "Pending")
    }
    found = []
    for claim in pending:
        name = claim["spec"].get("storageClassName", default) or ""
        if name not in free and dig(classes, name, "provisioner") in (None, "kubernetes.io/no-provisioner"):
            if name in classes:
                cause = f"its StorageClass {name} makes no volumes"
            else:
                cause = f"there is no StorageClass {name}" if name else "it has no StorageClass, not even a default one"
            found.append(
                f"{objects.label(claim)} stays Pending: {cause}, and no volume is free for it. "
                f"{_RECIPES} local-path storage."
            )
    return found


def _load_balancers(kubectl: Kubectl) -> list[str]:
    return [
        f"{objects.label(each)} is a LoadBalancer, and nothing has given it an address. {_RECIPES} MetalLB. "
        "For a port on the ingress's address, set portside_ingress_tcp_services."
        for each in _listed(kubectl, "/api/v1/services?fieldSelector=spec.type%3DLoadBalancer", "Service")
        if not dig(each, "status", "loadBalancer", "ingress")
        and not str(each["spec"].get("loadBalancerClass")).startswith("portside.k8s/")
    ]


def _autoscalers(kubectl: Kubectl) -> list[str]:
    listed = _listed(kubectl, "/apis/autoscaling/v2/horizontalpodautoscalers", "HorizontalPodAutoscaler")
    apis = _listed(kubectl, "/apis/apiregistration.k8s.io/v1/apiservices", "APIService") if listed else []
    found = []
    for each in listed:
        needed = {_METRICS.get(metric["type"]) for metric in each["spec"].get("metrics") or []}
        for api in sorted(filter(None, needed - {api["spec"].get("group") for api in apis})):
            fix = f"{_RECIPES} metrics-server." if api == _METRICS["Resource"] else "Install an adapter for it."
            found.append(f"{objects.label(each)} gets no metrics, as nothing serves {api}. {fix}")
    return found


def _listed(kubectl: Kubectl, path: str, kind: str) -> list[Json]:
    """The objects of all namespaces. A warning is not worth a failure."""
    with suppress(PortsideError):
        return [
            {"apiVersion": "", "kind": kind, **each} for each in json.loads(kubectl.raw(path).stdout)["items"] or []
        ]
    return []
