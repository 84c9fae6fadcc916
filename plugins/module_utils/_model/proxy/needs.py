"""What a node must be able to fetch."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..releases import images
from . import mirrors

# A file or an image must be there. Of a site it is enough that it answers.
FILE, IMAGE, SITE = "file", "image", "site"

# Where upstream's hosts send a client next. They vary by region and over time.
_FURTHER_HOSTS = {
    "dl.k8s.io": ("cdn.dl.k8s.io",),
    "github.com": ("*.githubusercontent.com",),
    "ghcr.io": ("*.githubusercontent.com",),
    "quay.io": ("*.quay.io",),
    "registry.k8s.io": (
        *("cdn.registry.k8s.io", "*-docker.pkg.dev"),
        *("*.s3.dualstack.*.amazonaws.com", "d1be1w964nk82h.cloudfront.net"),
    ),
    "registry-1.docker.io": (
        "auth.docker.io",
        "production.cloudflare.docker.com",
        "production.cloudfront.docker.com",
        "*.r2.cloudflarestorage.com",
    ),
}


@dataclass(frozen=True)
class Need:
    """One thing that a node fetches, and where."""

    purpose: str
    # Tried in order. One that works is enough.
    urls: tuple[str, ...]
    kind: str = FILE
    # Whether the next run of site.yml has to fetch it.
    pending: bool = False


def for_image(reference: str, registry_mirrors: Mapping[str, list[str]], pending: bool) -> Need:
    """The URLs at which containerd will ask for an image: its mirrors, then its registry."""
    image = images.parse(reference)
    *listed, own = mirrors.api_roots(image.registry, registry_mirrors)
    if not (image.tag or image.digest):
        return Need(reference, tuple(f"{root}/" for root in (*listed, own)), SITE, pending)
    path = f"{image.path}/manifests/{image.digest or image.tag}"
    # As containerd does, tell a mirror whose image is meant.
    mirrored = [f"{root}/{path}?ns={image.registry}" for root in listed]
    return Need(reference, (*mirrored, f"{own}/{path}"), IMAGE, pending)


def with_further_hosts(hosts: Iterable[str]) -> list[str]:
    """These hosts and those that they redirect to, all of which a proxy must allow."""
    return sorted({name for host in hosts for name in (host, *_FURTHER_HOSTS.get(host, ()))})
