"""The host's packages, through apt or dnf. Callers use Debian's names."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..._model.proxy.proxy import ProxySettings
from ..system import commands, files
from . import apt, dnf

_RPM_NAMES = {"libseccomp2": "libseccomp", "python3-yaml": "python3-pyyaml", "conntrack": "conntrack-tools"}


def missing(packages: Sequence[str]) -> list[str]:
    """The packages that are not installed, under the names that this host has for them."""
    return dnf.missing(rpm_names(packages)) if _uses_dnf() else apt.missing(packages)


def rpm_names(packages: Sequence[str]) -> list[str]:
    return [_RPM_NAMES.get(name, name) for name in packages]


def install(packages: Sequence[str], settings: ProxySettings) -> None:
    (dnf.install if _uses_dnf() else apt.install)(packages, settings)


def owner(path: str) -> str | None:
    """The name of the package that has this file."""
    rpm, dpkg = ("rpm", "--query", "--queryformat=%{NAME}", "--file"), ("dpkg-query", "--search")
    program, *arguments = rpm if _uses_dnf() else dpkg
    answer = commands.run(program, *arguments, files.real_path(path), check=False)
    return re.split("[:,]", answer.stdout.splitlines()[-1])[0] if answer.ok else None


def index_urls() -> list[str]:
    """The URLs of the package indexes. Only apt can list them without asking the network."""
    return apt.release_urls() if apt.is_present() else []


def _uses_dnf() -> bool:
    return dnf.is_present() and not apt.is_present()
