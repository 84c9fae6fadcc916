"""The proxy of the host's package manager."""

from __future__ import annotations

from ..._host.proxy import apt, dnf
from ..._host.system import files
from ..._model.proxy import dnf_files, no_proxy_readers
from ..._model.proxy.proxy import ProxySettings
from ..plan import Plan


def converge(result: Plan, settings: ProxySettings) -> None:
    if not settings.active:
        result.remove(apt.PROXY_FILE)
    elif apt.is_present():
        configuration = apt.proxy_configuration(settings)
        result.file(apt.PROXY_FILE, configuration, 0o600 if "@" in configuration else 0o644)
    elif not dnf.is_present():
        result.warnings.append("The proxy does not reach this host's package manager: only apt and dnf are supported.")
    for path, file in _dnf_files(settings).items():
        result.file(path, file.text, file.mode)


def limits(settings: ProxySettings) -> list[str]:
    """Where curl or this host's package manager cannot follow the user's no_proxy."""
    if not settings.active:
        return []
    readers = ["curl", *(name for name, reader in (("apt", apt), ("dnf", dnf)) if reader.is_present())]
    of_repositories = [limit for file in _dnf_files(settings).values() for limit in file.limits]
    return no_proxy_readers.limits(settings.no_proxy, readers) + of_repositories


def _dnf_files(settings: ProxySettings) -> dict[str, dnf_files.File]:
    found = {str(path): dnf_files.File(files.read(path) or "", files.mode(path)) for path in dnf.configuration_files()}
    return {path: dnf_files.with_proxy(file, settings, dnf.subscribed()) for path, file in found.items()}
