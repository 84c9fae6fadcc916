"""Traefik, the ingress."""

from __future__ import annotations

from ..description import INGRESS, AddOn

NAMESPACE = "portside-ingress"
# Traefik copies the addresses in this Service's status into that of each Ingress and Gateway.
ADDRESSES = "traefik-addresses"
_NAMED = ("mode", "http_port", "https_port", "redirect_https", "gateway_api", "labels", "node_selector", "vip")

TRAEFIK = AddOn(
    name="traefik",
    title="Traefik",
    role=INGRESS,
    module="ingress_traefik",
    options={
        **{
            name: f"ingress_{name}"
            for name in (*_NAMED, "tcp_services", "udp_services", "extra_args", "default_certificate")
        },
        "version": "versions.traefik",
        "image": "images.traefik",
    },
    version="3.7.11",
    images={"traefik": "docker.io/library/traefik:v{version}"},
    pod_prefixes=[f"{NAMESPACE}_"],
)
