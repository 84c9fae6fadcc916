"""Versions, everything that depends on them, and where each program is published."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..base import values
from ..base.errors import PortsideError, about
from ..base.units import BIN, CNI_BIN

PROGRAM_VERSIONS = {"containerd": "2.3.4", "runc": "1.4.3", "cni_plugins": "1.9.1"}
HELM_VERSION = "4.2.0"
KUBERNETES_PROGRAMS = ("kubeadm", "kubelet", "kubectl")
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
DEFAULT_ARCHITECTURES = ["amd64"]
DEFAULT_IMAGE_REPOSITORY = "registry.k8s.io"

# The Kubernetes minors that we know, each with the tag of its pause image.
PAUSE = {"1.32": "3.10", "1.33": "3.10", "1.34": "3.10.1", "1.35": "3.10.1", "1.36": "3.10.2", "1.37": "3.10.2"}
# From each minor of containerd on, the oldest glibc that its usual archive runs on. 2.1 and later are built against
# 2.35, but use no symbol of that version.
_GLIBC = {(1, 7): (2, 31), (2, 1): (2, 34)}


@dataclass(frozen=True)
class Download:
    """One program or archive to fetch, and the folder that it goes in."""

    component: str
    version: str
    url: str
    checksum_url: str
    folder: str
    archive: bool = False


def version(value: object) -> str:
    """Parse a version of three parts, and drop its leading v."""
    if isinstance(value, float):
        raise PortsideError(f"{value} was read as a number. Write the full version, with three parts, like 1.36.1.")
    written = values.word(value)
    if not re.fullmatch(r"[vV]?[0-9]{1,9}\.[0-9]{1,9}\.[0-9]{1,9}(-[0-9A-Za-z.]+)?", written):
        raise PortsideError(f'"{written}" is not a full version. Write all three parts, like 1.36.1.')
    return written.lstrip("vV")


def kubernetes(value: object) -> str:
    """Parse a version of Kubernetes, whose minor must be one that this release knows."""
    full = version(value)
    if _series(full) not in PAUSE:
        raise PortsideError(f"{full} is outside the minors that this release knows. Choose one of {', '.join(PAUSE)}.")
    if re.search(r"-[0-9]", full):
        raise PortsideError(f'"{full}" is the version of a package. Write {full.partition("-")[0]}.')
    if re.search(r"\.0[0-9]", full):
        raise PortsideError(f'"{full}" has a leading zero, and no release does. Leave it out.')
    return full


def architectures(value: object) -> list[str]:
    """Parse architectures, each as Kubernetes, `uname -m` or an image's platform names it."""
    parse = values.one_of(*ARCHITECTURES.values())
    named = (word.lower().removeprefix("linux/").replace("-", "_") for word in values.words(value))
    return sorted({parse(ARCHITECTURES.get(word, word)) for word in named}) or list(DEFAULT_ARCHITECTURES)


def numbers(written: str) -> tuple[int, ...]:
    """The first three numbers in any version, to compare it by: (6, 1, 0) for a kernel's 6.1.0-18-amd64."""
    return tuple(map(int, re.findall("[0-9]+", written)[:3]))


def minor(kubernetes_version: str) -> int:
    """36 for v1.36.1."""
    if not re.match(r"[vV]?1\.[0-9]{1,9}(\.|$)", kubernetes_version):
        raise PortsideError(f'"{kubernetes_version}" is not a version of Kubernetes. Write it like 1.36.1.')
    return numbers(kubernetes_version)[1]


def order(full: str) -> tuple[tuple[int, ...], bool, list[tuple[str, int]]]:
    """A key to sort by. A release comes after its candidates."""
    stage = full.partition("+")[0].partition("-")[2]
    return numbers(full), not stage, [(word, int(n or 0)) for word, n in re.findall(r"([a-z]+)\.?([0-9]*)", stage)]


def is_containerd_1(containerd_version: str) -> bool:
    return numbers(containerd_version)[:1] == (1,)


def sha256(value: object) -> str:
    """Parse a checksum: bare, with its algorithm in front, or as a line of sha256sum or of openssl."""
    written = values.text(value) if isinstance(value, (str, list)) else str(value)
    match = re.fullmatch(
        r"(?:sha-?256[:= ] *|(?:sha2?-?256 ?)?\(\S*\) ?= *)?([0-9a-f]{64})(?: +\*?\S{1,60})?", written.lower()
    )
    if not match:
        raise PortsideError(f'"{written}" is not a SHA-256 checksum. Give its 64 hex digits.')
    return match[1]


def pause_image(kubernetes_version: str, repository: str) -> str:
    return f"{repository}/pause:{PAUSE[_series(kubernetes_version)]}"


def github_release(repository: str, release: str) -> str:
    return f"https://github.com/{repository}/releases/download/v{release}"


def downloads(kubernetes_version: str, chosen: Mapping[str, str], machine: str, glibc: str = "") -> list[Download]:
    """All that a node needs for these versions. `machine` is its architecture as `uname -m` prints it."""
    if machine not in ARCHITECTURES:
        raise PortsideError(f"this host is {machine}; only {' and '.join(ARCHITECTURES)} are supported.")
    arch = ARCHITECTURES[machine]
    found = []
    for name in KUBERNETES_PROGRAMS:
        url = f"https://dl.k8s.io/release/v{kubernetes_version}/bin/linux/{arch}/{name}"
        found.append(Download(name, kubernetes_version, url, f"{url}.sha256", BIN))

    release = chosen["containerd"]
    needed = max((each for first, each in _GLIBC.items() if numbers(release) >= first), default=())
    name = "containerd-static" if glibc and numbers(glibc) < needed else "containerd"
    url = f"{github_release('containerd/containerd', release)}/{name}-{release}-linux-{arch}.tar.gz"
    found.append(Download("containerd", release, url, f"{url}.sha256sum", BIN, archive=True))

    base = github_release("opencontainers/runc", chosen["runc"])
    found.append(Download("runc", chosen["runc"], f"{base}/runc.{arch}", f"{base}/runc.sha256sum", BIN))

    release = chosen["cni_plugins"]
    url = f"{github_release('containernetworking/plugins', release)}/cni-plugins-linux-{arch}-v{release}.tgz"
    return [*found, Download("cni_plugins", release, url, f"{url}.sha256", CNI_BIN, archive=True)]


def crictl(kubernetes_version: str, chosen: Mapping[str, str], machine: str) -> Download:
    """By default, the release that was made for that minor of Kubernetes."""
    release = chosen.get("crictl") or f"{_series(kubernetes_version)}.0"
    name = f"crictl-v{release}-linux-{ARCHITECTURES[machine]}.tar.gz"
    url = f"{github_release('kubernetes-sigs/cri-tools', release)}/{name}"
    return Download("crictl", release, url, f"{url}.sha256", BIN, archive=True)


def helm(release: str | None, machine: str) -> Download:
    url = f"https://get.helm.sh/helm-v{release or HELM_VERSION}-linux-{ARCHITECTURES.get(machine, machine)}.tar.gz"
    return Download("helm", release or HELM_VERSION, url, f"{url}.sha256sum", BIN, archive=True)


def published_digest(listing: str, download: Download) -> str:
    """The download's digest in a checksum file, which has a bare digest or lines of a digest and a name."""
    wanted = posixpath.basename(download.url)
    for digest, name in re.findall(r"(?m)^([0-9a-fA-F]{64})(?:[ \t]+\*?(\S+))?\s*$", listing):
        if posixpath.basename(name) in ("", "-", wanted):
            return str(digest).lower()
    with about(download.checksum_url):
        raise PortsideError(f"there is no checksum for {wanted} in it. The proxy may have sent a page of its own.")


def _series(full: str) -> str:
    return ".".join(full.split(".")[:2])
