"""The versions, checksums and images that users choose by component: a program, a part of Kubernetes or an add-on."""

from __future__ import annotations

from collections.abc import Callable

from ..._addons.registry import ADD_ONS, of_all
from ..base import values
from ..base.errors import PortsideError, each, setting, suggestion
from . import images, versions

DEFAULT_VERSIONS = {**versions.PROGRAM_VERSIONS, **{name: one.version for name, one in ADD_ONS.items() if one.version}}
_DOWNLOADS = (
    *versions.KUBERNETES_PROGRAMS,
    *versions.PROGRAM_VERSIONS,
    "crictl",
    "helm",
    *(name for name, one in ADD_ONS.items() if one.manifest_url),
)
_IMAGES = (*images.OF_KUBEADM, *of_all("images"))


def component_versions(value: object) -> dict[str, str]:
    """The version of every component: the given one, or its default.

    crictl's follows that of Kubernetes, and without one for helm, a host's own will do.
    """
    hint = f" Set {setting('kubernetes_version')}."
    return {**DEFAULT_VERSIONS, **_by_component(value, (*DEFAULT_VERSIONS, "crictl", "helm"), versions.version, hint)}


def checksums(value: object) -> dict[str, str]:
    """Parse the SHA-256 checksums that the user gives, by component."""
    return _by_component(value, _DOWNLOADS, versions.sha256)


def image_references(value: object) -> dict[str, str]:
    """Parse the images that the user gives, by component."""
    return _by_component(value, _IMAGES, images.reference)


def _by_component(
    value: object, known: tuple[str, ...], parse: Callable[[object], str], hint_for_kubernetes: str = ""
) -> dict[str, str]:
    given, found = values.mapping(value), dict[str, str]()

    def add(key: str) -> None:
        name = str(key).strip().lower().replace("-", "_")
        name = f"kube_{name}" if f"kube_{name}" in known else name
        if name not in known:
            hint = hint_for_kubernetes if name.startswith(("kube", "k8s")) else ""
            raise PortsideError(f'"{key}" is not one of {", ".join(known)}.{hint or suggestion(name, known)}')
        parsed = values.required(given, key, parse)
        if found.setdefault(name, parsed) != parsed:
            raise PortsideError(f"{name} is given twice, in two spellings. Keep one.")

    each(add, given)
    return found
