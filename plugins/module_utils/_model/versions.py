"""Versions, everything that depends on them, and where each program is published."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass

from . import values
from .errors import PortsideError, about, suggestion
from .units import BIN, CNI_BIN

DEFAULTS = {
    "containerd": "2.3.4",
    "runc": "1.4.3",
    "cni_plugins": "1.9.1",
    "flannel": "0.28.9",
    "calico": "3.32.1",
    "traefik": "3.7.11",
    "gateway_api": "1.5.1",
}
KUBERNETES_PROGRAMS = ("kubeadm", "kubelet", "kubectl")
PINNABLE = (*KUBERNETES_PROGRAMS, "containerd", "runc", "cni_plugins", "flannel", "calico", "gateway_api")
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
DEFAULT_IMAGE_REPOSITORY = "registry.k8s.io"

# The Kubernetes minors that we know, each with the tag of its pause image.
PAUSE = {"1.32": "3.10", "1.33": "3.10", "1.34": "3.10.1", "1.35": "3.10.1", "1.36": "3.10.2", "1.37": "3.10.2"}


@dataclass(frozen=True)
class Download:
    component: str
    version: str
    url: str
    checksum_url: str
    folder: str
    archive: bool = False


def version(value: object) -> str:
    if isinstance(value, float):
        raise PortsideError(f"{value} was read as a number. Write the full version, with three parts.")
    written = values.text(value)
    if not re.fullmatch(r"[vV]?[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?", written):
        raise PortsideError(f'"{written}" is not a full version. Write all three parts, like 1.36.1.')
    return written.lstrip("vV")


def kubernetes(value: object) -> str:
    full = version(value)
    if _minor(full) not in PAUSE:
        raise PortsideError(f"{full} is outside the minors that this release knows: {', '.join(PAUSE)}.")
    return full


def components(value: object) -> dict[str, str]:
    chosen = _by_component(value, tuple(DEFAULTS))
    return {**DEFAULTS, **{name: values.required(chosen, name, version) for name in chosen}}


def checksums(value: object) -> dict[str, str]:
    pinned = _by_component(value, PINNABLE)
    return {name: values.required(pinned, name, sha256) for name in pinned}


def sha256(value: object) -> str:
    digest = str(value).strip().lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise PortsideError(f'"{value}" is not a SHA-256 checksum of 64 hex digits.')
    return digest


def pause_image(kubernetes_version: str, repository: str) -> str:
    return f"{repository}/pause:{PAUSE[_minor(kubernetes_version)]}"


def kubernetes_url(kubernetes_version: str, program: str, architecture: str = "amd64") -> str:
    return f"https://dl.k8s.io/release/v{kubernetes_version}/bin/linux/{architecture}/{program}"


def github_release(repository: str, release: str) -> str:
    return f"https://github.com/{repository}/releases/download/v{release}"


def gateway_api_url(release: str, channel: str = "standard") -> str:
    return f"{github_release('kubernetes-sigs/gateway-api', release)}/{channel}-install.yaml"


def downloads(kubernetes_version: str, chosen: Mapping[str, str], machine: str) -> list[Download]:
    if machine not in ARCHITECTURES:
        raise PortsideError(f"this host is {machine}; only {' and '.join(ARCHITECTURES)} are supported.")
    arch = ARCHITECTURES[machine]
    found = []
    for name in KUBERNETES_PROGRAMS:
        url = kubernetes_url(kubernetes_version, name, arch)
        found.append(Download(name, kubernetes_version, url, f"{url}.sha256", BIN))

    release = chosen["containerd"]
    url = f"{github_release('containerd/containerd', release)}/containerd-{release}-linux-{arch}.tar.gz"
    found.append(Download("containerd", release, url, f"{url}.sha256sum", BIN, archive=True))

    base = github_release("opencontainers/runc", chosen["runc"])
    found.append(Download("runc", chosen["runc"], f"{base}/runc.{arch}", f"{base}/runc.sha256sum", BIN))

    release = chosen["cni_plugins"]
    url = f"{github_release('containernetworking/plugins', release)}/cni-plugins-linux-{arch}-v{release}.tgz"
    return [*found, Download("cni_plugins", release, url, f"{url}.sha256", CNI_BIN, archive=True)]


def published_digest(listing: str, download: Download) -> str:
    """A checksum file holds a bare digest, or lines of a digest and a file name."""
    wanted = posixpath.basename(download.url)
    for digest, name in re.findall(r"(?m)^([0-9a-fA-F]{64})(?:[ \t]+\*?(\S+))?\s*$", listing):
        if posixpath.basename(name) in ("", "-", wanted):
            return str(digest).lower()
    with about(download.checksum_url):
        raise PortsideError(f"there is no checksum for {wanted} in it. The proxy may have sent a page of its own.")


def _minor(full: str) -> str:
    return ".".join(full.split(".")[:2])


def _by_component(value: object, known: tuple[str, ...]) -> values.Json:
    given = values.mapping(value)
    for name in given:
        if name not in known:
            raise PortsideError(f'"{name}" is not one of {", ".join(known)}.{suggestion(str(name), known)}')
    return given
