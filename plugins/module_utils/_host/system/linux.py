"""The running kernel's modules and sysctls."""

from __future__ import annotations

import os
import platform
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..._model.base.errors import PortsideError
from ..._model.node.kernel_settings import path_of
from . import commands, files

# Built-in code is not always listed as a module, so these show by what they provide.
_SIGNS = {"br_netfilter": "/proc/sys/net/bridge", "ip_vs": "/proc/net/ip_vs"}


def sysctl(name: str) -> str | None:
    """Its value, with single spaces. None if the kernel has no such sysctl."""
    with suppress(OSError):
        return " ".join(Path(path_of(name)).read_text().split())
    return None


def may_set(name: str) -> bool:
    return os.path.isfile(path_of(name)) and os.access(path_of(name), os.W_OK)


def set_sysctl(name: str, value: str) -> None:
    if sysctl(name) is None:
        raise PortsideError(f"sysctls: the kernel has no {name}. Correct it, or add its module to kernel_modules.")
    try:
        Path(path_of(name)).write_text(f"{value}\n")
    except OSError as error:
        raise PortsideError(f"sysctls: the kernel refuses {name} = {value}: {error.strerror}.") from None


def is_loaded(module: str) -> bool:
    if module == "overlay":
        return "overlay" in (files.read("/proc/filesystems") or "").split()
    return os.path.exists(_SIGNS.get(module, f"/sys/module/{module}")) or _is_listed(module, _index("modules.builtin"))


def load(module: str) -> None:
    if not is_loaded(module):
        commands.run("modprobe", module)
        if not is_loaded(module):
            raise PortsideError(f"modprobe did not load {module}. Give the name that `lsmod` shows, and no alias.")


def available(modules: Iterable[str]) -> list[str]:
    """Those of these modules that are loaded or can be. modprobe may not be installed yet, so this reads its index."""
    index = _index("modules.dep")
    return [name for name in modules if is_loaded(name) or _is_listed(name, index)]


def switched_off(modules: Iterable[str]) -> dict[str, str]:
    """Each of these modules that modprobe's configuration keeps from loading at boot, with the file."""
    found = {}
    for path in files.matching("/etc/modprobe.d", "*.conf"):
        pattern = r"(?m)^\s*(?:blacklist\s+(\S+)|install\s+(\S+)\s+\S*/(?:true|false)\s*$)"
        found.update(
            {"".join(names).replace("-", "_"): str(path) for names in re.findall(pattern, files.read(path) or "")}
        )
    return {name: found[name] for name in modules if name in found and not _is_listed(name, _index("modules.builtin"))}


def _index(name: str) -> str:
    return files.read(Path("/lib/modules", platform.release(), name)) or ""


def _is_listed(module: str, index: str) -> bool:
    return f"/{module}.ko" in index.replace("-", "_")
