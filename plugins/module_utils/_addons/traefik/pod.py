"""Traefik's pod: its arguments, its ports and its files."""

from __future__ import annotations

import json
import posixpath

from ..._model.base.values import Json, digest
from . import arguments, services
from .description import ADDRESSES, NAMESPACE, TRAEFIK
from .settings import HOST_PORT, Settings

# The Secret with the default certificate, and the Secret and the ConfigMap with the proxy and its CAs.
CERTIFICATE, PROXY = "portside-default-certificate", "traefik-proxy"
PROXY_STAMP, _ROUTES = "portside.k8s/proxy", "portside.k8s/routes"
_FOLDER = "/certificate"
DEFAULT_CERTIFICATE = {
    "tls": {
        "stores": {
            "default": {"defaultCertificate": {"certFile": f"{_FOLDER}/tls.crt", "keyFile": f"{_FOLDER}/tls.key"}}
        }
    }
}
# For this long, a pod that is told to stop is not ready and goes on serving, so that the address moves first.
_HANDOVER = "5s"


def template(settings: Settings, labels: dict[str, str]) -> Json:
    """The pod's metadata and spec. Traefik reads its files once, so an annotation changes with each."""
    annotations = {}
    if settings.certificate:
        annotations["portside.k8s/certificate"] = digest(settings.certificate["cert"])
    if settings.services:
        # In the pod itself, so that it is rolled out and back with the entry points that it names.
        routes = services.routes(settings.services, settings.cluster_domain)
        routes |= DEFAULT_CERTIFICATE if settings.certificate else {}
        annotations[_ROUTES] = json.dumps(routes, sort_keys=True)
    if settings.proxy:
        annotations[PROXY_STAMP] = settings.proxy.stamp
    metadata = {name: value for name, value in (("labels", labels), ("annotations", annotations)) if value}
    return {"metadata": metadata, "spec": _spec(settings)}


def _acme_files(settings: Settings) -> dict[str, str]:
    """The file of each ACME resolver, by its flag."""
    named = arguments.acme_storage(settings.extra_args) if settings.is_proxied else {}
    return {f"{start}.storage": path or f"/acme/{start.split('.')[1]}.json" for start, path in named.items()}


def _arguments(settings: Settings) -> list[str]:
    own = {
        **{
            f"entrypoints.{name}.address": f":{number}/udp" if name in settings.of_udp else f":{number}"
            for name, number in settings.listening.items()
        },
        "entrypoints.web.asdefault": "true",
        "entrypoints.websecure.asdefault": "true",
        "entrypoints.websecure.http.tls": "true",
        "entrypoints.traefik.address": f":{settings.ping_port}",
        "ping": "true",
        "providers.kubernetesingress": "true",
        "providers.kubernetesingress.strictprefixmatching": "true",
        "providers.kubernetesingress.ingressendpoint.publishedservice": f"{NAMESPACE}/{ADDRESSES}",
        "global.checknewversion": "false",
        "global.sendanonymoususage": "false",
        **_acme_files(settings),
    }
    if settings.redirect_https:
        own["entrypoints.web.http.redirections.entrypoint.to"] = f":{settings.https_port}"
    if settings.services or settings.certificate:
        own["providers.file.filename"] = "/services/traefik.yml" if settings.services else f"{_FOLDER}/traefik.yml"
    if settings.gateway_api:
        own["providers.kubernetesgateway"] = "true"
        own["providers.kubernetesgateway.statusaddress.service.name"] = ADDRESSES
        own["providers.kubernetesgateway.statusaddress.service.namespace"] = NAMESPACE
    if settings.vip:
        for name in settings.listening:
            own[f"entrypoints.{name}.transport.lifecycle.requestacceptgracetimeout"] = _HANDOVER
    return arguments.command_line(own, settings.extra_args)


def _volumes(settings: Settings) -> dict[str, tuple[str, Json]]:
    """The folder and the source of each volume, by its name."""
    found: dict[str, tuple[str, Json]] = {}
    if settings.certificate:
        found["certificate"] = _FOLDER, {"secret": {"secretName": CERTIFICATE}}
    if settings.services:
        file = {"path": "traefik.yml", "fieldRef": {"fieldPath": f"metadata.annotations['{_ROUTES}']"}}
        found["services"] = "/services", {"downwardAPI": {"items": [file]}}
    if settings.proxy:
        found["proxy-ca"] = "/etc/portside-ca", {"configMap": {"name": PROXY}}
    folders = {posixpath.dirname(path) for path in _acme_files(settings).values() if not path.startswith("/dev/")}
    return {**found, **{f"acme-{number}": (folder, {"emptyDir": {}}) for number, folder in enumerate(sorted(folders))}}


def _spec(settings: Settings) -> Json:
    ping = {"httpGet": {"path": "/ping", "port": settings.ping_port}, "timeoutSeconds": 3}
    ports = [
        {"name": name, "containerPort": number, "protocol": "UDP" if name in settings.of_udp else "TCP"}
        for name, number in settings.listening.items()
    ]
    if settings.mode == HOST_PORT:
        ports = [{**port, "hostPort": number} for port, number in zip(ports, settings.public.values())]
    container: Json = {
        "name": TRAEFIK.name,
        "image": settings.image,
        "args": _arguments(settings),
        "ports": ports,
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
    pod: Json = {
        "serviceAccountName": TRAEFIK.name,
        "priorityClassName": "system-cluster-critical",
        "tolerations": [{"operator": "Exists", "effect": "NoSchedule"}, *settings.tolerations],
        "securityContext": {
            "runAsNonRoot": True,
            "runAsUser": 65532,
            "runAsGroup": 65532,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "containers": [container],
    }
    if settings.node_selector:
        pod["nodeSelector"] = settings.node_selector
    if min(settings.listening.values()) < 1024:  # holds in the pod's own network, and needs no privilege
        pod["securityContext"]["sysctls"] = [{"name": "net.ipv4.ip_unprivileged_port_start", "value": "0"}]
    if settings.proxy:
        container["envFrom"] = [{"secretRef": {"name": PROXY}}]
        container["env"] = [{"name": "SSL_CERT_DIR", "value": "/etc/ssl/certs:/etc/portside-ca"}]
    if volumes := _volumes(settings):
        pod["volumes"] = [{"name": name, **source} for name, (_, source) in volumes.items()]
        container["volumeMounts"] = [
            {"name": name, "mountPath": folder, **({} if "emptyDir" in source else {"readOnly": True})}
            for name, (folder, source) in volumes.items()
        ]
    return pod
