"""Traefik as a DaemonSet, on host ports or behind node ports."""

from __future__ import annotations

import base64
from dataclasses import replace

from ..._model.base.values import Json, digest, pretty
from ..._model.kube.objects import containers, named
from ..._model.ports.placeholders import UNPROXIED
from ..._model.releases import images
from . import pod
from .description import ADDRESSES as ADDRESSES
from .description import NAMESPACE as NAMESPACE
from .description import TRAEFIK
from .settings import HOST_PORT as HOST_PORT
from .settings import NODE_PORT as NODE_PORT
from .settings import Proxy
from .settings import Settings as Settings

NAME = TRAEFIK.name
DAEMON_SET = named("apps/v1", "DaemonSet", NAME, NAMESPACE)
REVISION, VIP = "portside.k8s/revision", "portside.k8s/vip"
LABELS = {"app.kubernetes.io/name": NAME}
_RBAC, _GATEWAY, _NETWORKING = "rbac.authorization.k8s.io", "gateway.networking.k8s.io", "networking.k8s.io"
GATEWAY_RESOURCES = ("gatewayclasses", "gateways", "httproutes", "grpcroutes", "tlsroutes", "backendtlspolicies")
_CERTIFICATE = pod.CERTIFICATE
_NAMESPACED = {"namespace": NAMESPACE}
SECRET = named("v1", "Secret", _CERTIFICATE, NAMESPACE)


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
        *_proxy(settings),
        *(_gateway(settings) if settings.gateway_api else []),
        *_services(settings),
        daemon_set(settings),
    ]
    for item in found:
        item["metadata"]["labels"] = {**settings.labels, **LABELS, **item["metadata"].get("labels", {})}
    return found


def possible_objects(settings: Settings) -> list[Json]:
    """The objects of any mode, with or without a certificate, and those of Gateway API if the settings have it."""
    return objects(replace(settings, mode=NODE_PORT, certificate={"cert": "", "key": ""}, proxy=Proxy({}, "-", "")))


def daemon_set(settings: Settings) -> Json:
    """The DaemonSet. Its annotation REVISION changes with its spec and with the public ports."""
    # A second pod on a node would wait for the first one's host ports.
    surge = int(settings.mode == NODE_PORT)
    spec = {
        "selector": {"matchLabels": LABELS},
        "updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": surge, "maxUnavailable": 1 - surge}},
        "template": pod.template(settings, {**settings.labels, **LABELS}),
    }
    revision = {
        "annotations": {
            REVISION: digest(pretty([spec, settings.public])),
            **({VIP: settings.vip} if settings.vip else {}),
        }
    }
    return _object("apps/v1", "DaemonSet", NAME, {**_NAMESPACED, **revision}, spec=spec)


def trial_pod(settings: Settings, node: str) -> Json:
    """A pod that tries the new image and arguments on a node, and gets no requests.

    It has no node selector, as the kubelet may not know a new label yet.
    """
    template = pod.template(replace(settings, mode=NODE_PORT, certificate=None, proxy=None, node_selector={}), {})
    once = {"restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "activeDeadlineSeconds": 3600}
    return _object(
        "v1",
        "Pod",
        f"{NAME}-trial",
        {**_NAMESPACED, **template["metadata"]},
        spec={**template["spec"], **once, "nodeName": node},
    )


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
    texts = {
        "tls.crt": settings.certificate["cert"],
        "tls.key": settings.certificate["key"],
        "traefik.yml": pretty(pod.DEFAULT_CERTIFICATE),
    }
    found = [_object("v1", "Secret", _CERTIFICATE, _NAMESPACED, type="kubernetes.io/tls", data=encoded(texts))]
    if settings.certificate_source:
        # A pod can mount only our copy. This makes Traefik watch the original, and serve a renewed one for its names.
        namespace, name = settings.certificate_source.split("/")
        spec = {"ingressClassName": NAME, "tls": [{"secretName": name}], "rules": [{"host": "portside.invalid"}]}
        found.append(_object(f"{_NETWORKING}/v1", "Ingress", _CERTIFICATE, {"namespace": namespace}, spec=spec))
    return found


def encoded(texts: dict[str, str]) -> dict[str, str]:
    """The data of a Secret."""
    return {name: base64.b64encode(text.encode()).decode() for name, text in texts.items()}


def _proxy(settings: Settings) -> list[Json]:
    if not settings.proxy:
        return []
    stamped = {**_NAMESPACED, "annotations": {pod.PROXY_STAMP: settings.proxy.stamp}}
    return [
        _object("v1", "Secret", pod.PROXY, stamped, data=encoded(settings.proxy.variables)),
        _object("v1", "ConfigMap", pod.PROXY, _NAMESPACED, data={"ca.crt": settings.proxy.certificates}),
    ]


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
    ports = [
        {"name": name, "port": number, "targetPort": name, **({"protocol": "UDP"} if name in settings.of_udp else {})}
        for name, number in settings.public.items()
    ]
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
