"""Where the API server has the built-in kinds that we read most."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote, urlencode

from ..base.values import Json


class Kind(NamedTuple):
    api_version: str
    name: str
    plural: str
    is_namespaced: bool


class Read(NamedTuple):
    """One GET request, and the kind that it returns."""

    path: str
    kind: Kind


_RBAC, _ADMISSION = "rbac.authorization.k8s.io/v1", "admissionregistration.k8s.io/v1"
_KINDS = (
    *(Kind("v1", name, f"{name.lower()}s", False) for name in ("Namespace", "Node", "PersistentVolume")),
    *(
        Kind("v1", name, f"{name.lower()}s", True)
        for name in ("ConfigMap", "PersistentVolumeClaim", "Pod", "Secret", "Service", "ServiceAccount")
    ),
    *(
        Kind("apps/v1", name, f"{name.lower()}s", True)
        for name in ("ControllerRevision", "DaemonSet", "Deployment", "StatefulSet")
    ),
    *(Kind("batch/v1", name, f"{name.lower()}s", True) for name in ("CronJob", "Job")),
    *(Kind(_RBAC, name, f"{name.lower()}s", True) for name in ("Role", "RoleBinding")),
    *(
        Kind(_ADMISSION, f"{name}WebhookConfiguration", f"{name.lower()}webhookconfigurations", False)
        for name in ("Mutating", "Validating")
    ),
    *(Kind(_RBAC, name, f"{name.lower()}s", False) for name in ("ClusterRole", "ClusterRoleBinding")),
    Kind(_ADMISSION, "ValidatingAdmissionPolicy", "validatingadmissionpolicies", False),
    Kind(_ADMISSION, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", False),
    Kind("apiregistration.k8s.io/v1", "APIService", "apiservices", False),
    Kind("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", True),
    Kind("coordination.k8s.io/v1", "Lease", "leases", True),
    Kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", True),
    Kind("storage.k8s.io/v1", "StorageClass", "storageclasses", False),
    Kind("networking.k8s.io/v1", "Ingress", "ingresses", True),
    Kind("networking.k8s.io/v1", "IngressClass", "ingressclasses", False),
    Kind("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies", True),
    Kind("certificates.k8s.io/v1", "CertificateSigningRequest", "certificatesigningrequests", False),
)
_BY_WORD = {word: kind for kind in _KINDS for word in (kind.name.lower(), kind.plural)}
_BY_TYPE = {(kind.api_version, kind.name): kind for kind in _KINDS}
# Each as its group and its name.
NAMESPACED = {(kind.api_version.rpartition("/")[0], kind.name) for kind in _KINDS if kind.is_namespaced}
CLUSTER_WIDE = {(kind.api_version.rpartition("/")[0], kind.name) for kind in _KINDS} - NAMESPACED


def of_objects(references: Sequence[Json]) -> list[Read] | None:
    """The requests that get these objects.

    None where only kubectl can: for another kind, or for the kubeconfig's own namespace.
    """
    reads = []
    for each in references:
        kind, metadata = _BY_TYPE.get((each["apiVersion"], each["kind"])), each["metadata"]
        reads.append(_read(kind, metadata.get("namespace"), metadata["name"]) if metadata.get("name") else None)
    return _all(reads)


def of_arguments(arguments: Sequence[str]) -> list[Read] | None:
    """The requests that stand for these arguments of `kubectl get`, or None where only kubectl can do it."""
    options = dict(word.partition("=")[::2] for word in arguments if word.startswith("-"))
    first, *rest = (word for word in arguments if not word.startswith("-"))
    namespace, selector = options.pop("--namespace", None), options.pop("--selector", None)
    options.pop("--request-timeout", None)  # a direct read gives up sooner
    if options == {"--all-namespaces": ""} and not rest and (kind := _BY_WORD.get(first)):
        return _all([_read(Kind(kind.api_version, kind.name, kind.plural, False), None, "", selector)])
    if "/" in first:
        named = [word.partition("/")[::2] for word in (first, *rest)]
    else:
        named = [(word, name) for word in first.split(",") for name in rest or [""]]
    return None if options else _all([_read(_BY_WORD.get(word), namespace, name, selector) for word, name in named])


def _read(kind: Kind | None, namespace: str | None, name: str, selector: str | None = None) -> Read | None:
    if kind is None or (kind.is_namespaced and not namespace):
        return None
    parts = [*(("namespaces", namespace) if kind.is_namespaced else ()), kind.plural, *([name] if name else [])]
    if any(not isinstance(part, str) or part in (".", "..") or {"/", "%"} & set(part) for part in parts):
        return None  # kubectl says what is wrong with it
    root = "/api/v1" if kind.api_version == "v1" else f"/apis/{kind.api_version}"
    query = f"?{urlencode({'labelSelector': selector})}" if selector else ""
    return Read("/".join([root, *(quote(str(part)) for part in parts)]) + query, kind)


def _all(reads: list[Read | None]) -> list[Read] | None:
    return None if None in reads else [each for each in reads if each]
