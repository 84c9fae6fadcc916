"""Traefik as a DaemonSet on host ports."""

from __future__ import annotations

from collections.abc import Sequence

from . import images
from .values import Json

NAMESPACE = "portside-ingress"
NAME = "traefik"
_RBAC = "rbac.authorization.k8s.io"
_LABELS = {"app.kubernetes.io/name": NAME}
# The CNI maps the public ports to these, so Traefik needs neither root nor a capability.
_HTTP, _HTTPS, _PING = 8000, 8443, 8080


def image(version: str, given: str | None = None) -> str:
    return images.chosen(given, f"docker.io/library/traefik:v{version}")


def objects(reference: str, http_port: int, https_port: int, tolerations: Sequence[Json] = ()) -> list[Json]:
    role = f"portside-{NAME}"
    read = ["get", "list", "watch"]
    rules = [
        {"apiGroups": [""], "resources": ["services", "secrets", "nodes"], "verbs": read},
        {"apiGroups": ["discovery.k8s.io"], "resources": ["endpointslices"], "verbs": read},
        {"apiGroups": ["networking.k8s.io"], "resources": ["ingresses", "ingressclasses"], "verbs": read},
    ]
    default_class = {"annotations": {"ingressclass.kubernetes.io/is-default-class": "true"}}
    # Pod Security counts a host port as privileged.
    host_ports_allowed = {"labels": {**_LABELS, "pod-security.kubernetes.io/enforce": "privileged"}}
    namespaced = {"namespace": NAMESPACE}
    return [
        _object("v1", "Namespace", NAMESPACE, host_ports_allowed),
        _object("v1", "ServiceAccount", NAME, namespaced),
        _object(f"{_RBAC}/v1", "ClusterRole", role, {}, rules=rules),
        _object(
            f"{_RBAC}/v1",
            "ClusterRoleBinding",
            role,
            {},
            roleRef={"apiGroup": _RBAC, "kind": "ClusterRole", "name": role},
            subjects=[{"kind": "ServiceAccount", "name": NAME, **namespaced}],
        ),
        _object(
            "networking.k8s.io/v1",
            "IngressClass",
            NAME,
            default_class,
            spec={"controller": "traefik.io/ingress-controller"},
        ),
        _object(
            "apps/v1",
            "DaemonSet",
            NAME,
            namespaced,
            spec={
                "selector": {"matchLabels": _LABELS},
                "template": {
                    "metadata": {"labels": _LABELS},
                    "spec": _pod(reference, http_port, https_port, tolerations),
                },
            },
        ),
    ]


def _object(api_version: str, kind: str, name: str, metadata: Json, **body: object) -> Json:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "labels": _LABELS, **metadata}, **body}


def _pod(reference: str, http_port: int, https_port: int, tolerations: Sequence[Json]) -> Json:
    ping = {"httpGet": {"path": "/ping", "port": _PING}, "timeoutSeconds": 3}
    container = {
        "name": NAME,
        "image": reference,
        "args": [
            f"--entrypoints.web.address=:{_HTTP}",
            "--entrypoints.web.asdefault=true",
            f"--entrypoints.websecure.address=:{_HTTPS}",
            "--entrypoints.websecure.asdefault=true",
            "--entrypoints.websecure.http.tls=true",
            f"--entrypoints.traefik.address=:{_PING}",
            "--ping=true",
            "--providers.kubernetesingress=true",
            "--providers.kubernetesingress.strictprefixmatching=true",
            "--global.checknewversion=false",
            "--global.sendanonymoususage=false",
        ],
        "ports": [
            {"name": "web", "containerPort": _HTTP, "hostPort": http_port, "protocol": "TCP"},
            {"name": "websecure", "containerPort": _HTTPS, "hostPort": https_port, "protocol": "TCP"},
        ],
        "startupProbe": {**ping, "periodSeconds": 1, "failureThreshold": 120},
        "readinessProbe": {**ping, "periodSeconds": 2},
        "livenessProbe": ping,
        "resources": {"requests": {"cpu": "50m", "memory": "64Mi"}},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
    }
    return {
        "serviceAccountName": NAME,
        "priorityClassName": "system-cluster-critical",
        "tolerations": [{"operator": "Exists", "effect": "NoSchedule"}, *tolerations],
        "securityContext": {
            "runAsNonRoot": True,
            "runAsUser": 65532,
            "runAsGroup": 65532,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "containers": [container],
    }
