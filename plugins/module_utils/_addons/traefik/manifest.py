"""Traefik as a DaemonSet, on host ports or behind node ports."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..._model.base.values import Json, digest, pretty
from ..._model.control_plane.flags import Flags
from ..._model.kube.objects import containers, named
from ..._model.ports.placeholders import UNPROXIED
from ..._model.releases import images
from . import arguments
from .description import NAMESPACE as NAMESPACE
from .description import TRAEFIK

NAME = TRAEFIK.name
HOST_PORT, NODE_PORT = "host_port", "node_port"
DAEMON_SET = named("apps/v1", "DaemonSet", NAME, NAMESPACE)
# Traefik copies the addresses in this Service's status into that of each Ingress and Gateway.
ADDRESSES = f"{NAME}-addresses"
REVISION = "portside.k8s/revision"
LABELS = {"app.kubernetes.io/name": NAME}
_RBAC, _GATEWAY, _NETWORKING = "rbac.authorization.k8s.io", "gateway.networking.k8s.io", "networking.k8s.io"
GATEWAY_RESOURCES = ("gatewayclasses", "gateways", "httproutes", "grpcroutes", "tlsroutes", "backendtlspolicies")
_CERTIFICATE, _FOLDER = "portside-default-certificate", "/certificate"
_NAMESPACED = {"namespace": NAMESPACE}
SECRET = named("v1", "Secret", _CERTIFICATE, NAMESPACE)


@dataclass(frozen=True)
class Settings:
    """All that the ingress's objects are built from."""

    image: str
    http_port: int = 80
    https_port: int = 443
    mode: str = HOST_PORT
    redirect_https: bool = False
    gateway_api: bool = False
    extra_args: Flags = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    node_selector: dict[str, str] = field(default_factory=dict)
    tolerations: Sequence[Json] = ()
    # The PEM texts `cert` and `key`, and the Secret that they are from, as namespace/name.
    certificate: dict[str, str] | None = None
    certificate_source: str | None = None

    @property
    def public(self) -> dict[str, int]:
        """The port that clients use, by entry point."""
        return {"web": self.http_port, "websecure": self.https_port}

    @property
    def listening(self) -> dict[str, int]:
        """The port inside the pod, by entry point.

        With Gateway API it is the public one: a listener must name the port in the pod, and people write 80 there.
        """
        return self.public if self.gateway_api else {"web": 8000, "websecure": 8443}

    @property
    def ping_port(self) -> int:
        """A port for the probes that no entry point uses."""
        return min({8080, 8081, 8082} - set(self.listening.values()))


def image(version: str, given: str | None = None) -> str:
    """Traefik's image: the given one, or upstream's at that version."""
    return images.chosen(given, TRAEFIK.images[NAME].format(version=version))


def host_ports(daemon_set: Json) -> set[int]:
    return {port["hostPort"] for each in containers(daemon_set) for port in each.get("ports", []) if "hostPort" in port}


def objects(settings: Settings) -> list[Json]:
    """All objects of the ingress, in the order in which to apply them."""
    # Pod Security counts a host port as privileged.
    host_ports_allowed = {"labels": {"pod-security.kubernetes.io/enforce": "privileged"}}
    default_class = {"annotations": {"ingressclass.kubernetes.io/is-default-class": "true"}}
    controller = {"controller": "traefik.io/ingress-controller"}
    found = [
        _object("v1", "Namespace", NAMESPACE, host_ports_allowed),
        *_permissions(settings),
        _object(f"{_NETWORKING}/v1", "IngressClass", NAME, default_class, spec=controller),
        *_certificate(settings),
        *(_gateway(settings) if settings.gateway_api else []),
        *_services(settings),
        daemon_set(settings),
    ]
    for item in found:
        item["metadata"]["labels"] = {**settings.labels, **LABELS, **item["metadata"].get("labels", {})}
    return found


def possible_objects(settings: Settings) -> list[Json]:
    """The objects of any mode, with or without a certificate, and those of Gateway API if the settings have it."""
    return objects(replace(settings, mode=NODE_PORT, certificate={"cert": "", "key": ""}))


def daemon_set(settings: Settings) -> Json:
    """The DaemonSet. Its annotation REVISION changes with its spec and with the public ports."""
    metadata: Json = {"labels": {**settings.labels, **LABELS}}
    if settings.certificate:  # Traefik reads the files once
        metadata["annotations"] = {"portside.k8s/certificate": digest(settings.certificate["cert"])}
    # A second pod on a node would wait for the first one's host ports.
    surge = int(settings.mode == NODE_PORT)
    spec = {
        "selector": {"matchLabels": LABELS},
        "updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": surge, "maxUnavailable": 1 - surge}},
        "template": {"metadata": metadata, "spec": _pod(settings)},
    }
    revision = {"annotations": {REVISION: digest(pretty([spec, settings.public]))}}
    return _object("apps/v1", "DaemonSet", NAME, {**_NAMESPACED, **revision}, spec=spec)


def trial_pod(settings: Settings, node: str) -> Json:
    """A pod that tries the new image and arguments on a node, and gets no requests.

    It has no node selector, as the kubelet may not know a new label yet.
    """
    spec = _pod(replace(settings, mode=NODE_PORT, certificate=None, node_selector={}))
    once = {"restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "activeDeadlineSeconds": 3600}
    return _object("v1", "Pod", f"{NAME}-trial", _NAMESPACED, spec={**spec, **once, "nodeName": node})


def _object(api_version: str, kind: str, name: str, metadata: Json, **body: object) -> Json:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **metadata}, **body}


def _permissions(settings: Settings) -> list[Json]:
    read = {
        "": ["services", "secrets", "nodes"],
        "discovery.k8s.io": ["endpointslices"],
        _NETWORKING: ["ingresses", "ingressclasses"],
    }
    statuses = {_NETWORKING: ["ingresses/status"]}
    has_nginx = any(name.lower().startswith("providers.kubernetesingressnginx") for name in settings.extra_args)
    if settings.gateway_api or has_nginx:
        read[""] += ["namespaces", "configmaps"]
    if settings.gateway_api:
        read[_GATEWAY] = [*GATEWAY_RESOURCES, "tcproutes", "referencegrants"]
        statuses[_GATEWAY] = [f"{name}/status" for name in (*GATEWAY_RESOURCES, "tcproutes")]
    rules = [
        {"apiGroups": [group], "resources": resources, "verbs": verbs}
        for by_group, verbs in ((read, ["get", "list", "watch"]), (statuses, ["update"]))
        for group, resources in by_group.items()
    ]
    role = f"portside-{NAME}"
    role_ref = {"apiGroup": _RBAC, "kind": "ClusterRole", "name": role}
    account = {"kind": "ServiceAccount", "name": NAME, **_NAMESPACED}
    return [
        _object("v1", "ServiceAccount", NAME, _NAMESPACED),
        _object(f"{_RBAC}/v1", "ClusterRole", role, {}, rules=rules),
        _object(f"{_RBAC}/v1", "ClusterRoleBinding", role, {}, roleRef=role_ref, subjects=[account]),
    ]


def _certificate(settings: Settings) -> list[Json]:
    if not settings.certificate:
        return []
    store = {"defaultCertificate": {"certFile": f"{_FOLDER}/tls.crt", "keyFile": f"{_FOLDER}/tls.key"}}
    texts = {
        "tls.crt": settings.certificate["cert"],
        "tls.key": settings.certificate["key"],
        "traefik.yml": pretty({"tls": {"stores": {"default": store}}}),
    }
    data = {name: base64.b64encode(text.encode()).decode() for name, text in texts.items()}
    found = [_object("v1", "Secret", _CERTIFICATE, _NAMESPACED, type="kubernetes.io/tls", data=data)]
    if settings.certificate_source:
        # A pod can mount only our copy. This makes Traefik watch the original, and serve a renewed one for its names.
        namespace, name = settings.certificate_source.split("/")
        spec = {"ingressClassName": NAME, "tls": [{"secretName": name}], "rules": [{"host": "portside.invalid"}]}
        found.append(_object(f"{_NETWORKING}/v1", "Ingress", _CERTIFICATE, {"namespace": namespace}, spec=spec))
    return found


def _gateway(settings: Settings) -> list[Json]:
    shared = {"allowedRoutes": {"namespaces": {"from": "All"}}}
    listeners: list[Json] = [{"name": "web", "protocol": "HTTP", "port": settings.http_port, **shared}]
    version = f"{_GATEWAY}/v1"
    found = [_object(version, "GatewayClass", NAME, {}, spec={"controllerName": "traefik.io/gateway-controller"})]
    if settings.certificate:
        namespace, name = (settings.certificate_source or f"{NAMESPACE}/{_CERTIFICATE}").split("/")
        tls = {"mode": "Terminate", "certificateRefs": [{"name": name, "namespace": namespace}]}
        listeners.append({"name": "websecure", "protocol": "HTTPS", "port": settings.https_port, "tls": tls, **shared})
        if namespace != NAMESPACE:
            grant = named(f"{version}beta1", "ReferenceGrant", _CERTIFICATE, namespace)
            gateways = {"group": _GATEWAY, "kind": "Gateway", **_NAMESPACED}
            found.append({**grant, "spec": {"from": [gateways], "to": [{"group": "", "kind": "Secret", "name": name}]}})
    spec = {"gatewayClassName": NAME, "listeners": listeners}
    return [*found, _object(version, "Gateway", NAME, _NAMESPACED, spec=spec)]


def _services(settings: Settings) -> list[Json]:
    ports = [{"name": name, "port": number, "targetPort": name} for name, number in settings.public.items()]
    # With a class of its own, no load balancer takes it up.
    inert = {"loadBalancerClass": "portside.k8s/nodes", "allocateLoadBalancerNodePorts": False}
    metadata = {**_NAMESPACED, "labels": UNPROXIED}
    found = [_object("v1", "Service", ADDRESSES, metadata, spec={"type": "LoadBalancer", "ports": ports, **inert})]
    if settings.mode == NODE_PORT:
        spec = {
            "type": "NodePort",
            "selector": LABELS,
            "ipFamilyPolicy": "PreferDualStack",
            "externalTrafficPolicy": "Local",  # keeps the client's address
            "ports": [{**port, "nodePort": port["port"]} for port in ports],
        }
        found.append(_object("v1", "Service", NAME, _NAMESPACED, spec=spec))
    return found


def _arguments(settings: Settings) -> list[str]:
    own = {
        **{f"entrypoints.{name}.address": f":{number}" for name, number in settings.listening.items()},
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
    }
    if settings.redirect_https:
        own["entrypoints.web.http.redirections.entrypoint.to"] = f":{settings.https_port}"
    if settings.certificate:
        own["providers.file.filename"] = f"{_FOLDER}/traefik.yml"
    if settings.gateway_api:
        own["providers.kubernetesgateway"] = "true"
        own["providers.kubernetesgateway.statusaddress.service.name"] = ADDRESSES
        own["providers.kubernetesgateway.statusaddress.service.namespace"] = NAMESPACE
    return arguments.command_line(own, settings.extra_args)


def _pod(settings: Settings) -> Json:
    ping = {"httpGet": {"path": "/ping", "port": settings.ping_port}, "timeoutSeconds": 3}
    ports = [{"name": name, "containerPort": number, "protocol": "TCP"} for name, number in settings.listening.items()]
    if settings.mode == HOST_PORT:
        ports = [{**port, "hostPort": number} for port, number in zip(ports, settings.public.values())]
    container = {
        "name": NAME,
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
        "serviceAccountName": NAME,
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
    if settings.certificate:
        pod["volumes"] = [{"name": "certificate", "secret": {"secretName": _CERTIFICATE}}]
        container["volumeMounts"] = [{"name": "certificate", "mountPath": _FOLDER, "readOnly": True}]
    return pod
