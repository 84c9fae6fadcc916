"""The host's packages, through apt or dnf. Callers use Debian's names."""

from __future__ import annotations

from collections.abc import Sequence

from ..._model.proxy.proxy import ProxySettings
from . import apt, dnf

_RPM_NAMES = {"libseccomp2": "libseccomp", "python3-yaml": "python3-pyyaml", "conntrack": "conntrack-tools"}


def missing(packages: Sequence[str]) -> list[str]:
    """The packages that are not installed, under the names that this host has for them."""
    return dnf.missing([_RPM_NAMES.get(name, name) for name in packages]) if _uses_dnf() else apt.missing(packages)


def install(packages: Sequence[str], settings: ProxySettings) -> None:
    (dnf.install if _uses_dnf() else apt.install)(packages, settings)


def index_urls() -> list[str]:
    """The URLs of the package indexes. Only apt can list them without asking the network."""
    return apt.release_urls() if apt.is_present() else []


def _uses_dnf() -> bool:
    return dnf.is_present() and not apt.is_present()
