"""What the machine is and has: its system, its size, its kernel's features and the IDs that tell it from a clone."""

from __future__ import annotations

import os
import platform
import re
import shutil
from contextlib import suppress
from pathlib import Path

from ..._model.health.facts import Machine
from ..._model.node import host_rules
from .. import firewalls
from ..proxy import apt, dnf
from . import files, state

_CGROUP2_CONTROLLERS = "/sys/fs/cgroup/cgroup.controllers"
# What firmware reports when its maker has set no UUID.
_BLANK_UUID = re.compile(r"[0f-]*|03000200-0400-0500-0006-000700080009|00020003-0004-0005-0006-000700080009")


def facts() -> Machine:
    release = dict(re.findall(r"""(?m)^(\w+)=["']?(.*?)["']?$""", files.read("/etc/os-release") or ""))
    unified = files.read(_CGROUP2_CONTROLLERS)
    separate = re.findall(r"(?m)^(\w+)\s.*\s1$", files.read("/proc/cgroups") or "")
    memory = re.search(r"MemTotal: *([0-9]+)", files.read("/proc/meminfo") or "")
    return {
        "system": release.get("PRETTY_NAME") or release.get("ID") or platform.system(),
        "families": f"{release.get('ID', '')} {release.get('ID_LIKE', '')}".split(),
        "has_apt": apt.is_present(),
        "has_dnf": dnf.is_present(),
        "firewalls": firewalls.active(),
        "is_firewall_opened": os.path.exists(state.path_of(firewalls.RECORD)),
        "has_systemd": os.path.isdir("/run/systemd/system"),
        "has_packaged_kubelet": os.path.exists("/usr/bin/kubelet"),
        "architecture": architecture(),
        "kernel": platform.release(),
        "kernel_modules": _available_modules(),
        "cgroup_version": 1 if unified is None else 2,
        "cgroup_controllers": separate if unified is None else unified.split(),
        "cores": len(os.sched_getaffinity(0)),
        "memory": int(memory[1]) * 1024 if memory else 0,
        "disks": {folder: _space(folder) for folder in host_rules.DISKS},
        "machine_id": (files.read("/etc/machine-id") or "").strip(),
        # A container sees the firmware of the machine that it runs on.
        "product_uuid": "" if os.path.exists("/run/systemd/container") else _product_uuid(),
    }


def architecture() -> str:
    return platform.machine()


def is_loaded(module: str) -> bool:
    """Whether the kernel has this module. Built-in code is not always listed, so look for what it provides."""
    if module == "overlay":
        return "overlay" in (files.read("/proc/filesystems") or "").split()
    signs = {"br_netfilter": "/proc/sys/net/bridge", "ip_vs": "/proc/net/ip_vs"}
    return os.path.exists(signs.get(module, f"/sys/module/{module}"))


def _available_modules() -> list[str]:
    """Those of the modules we need that are loaded or can be.

    modprobe may not be installed yet, so this reads its index.
    """
    folder = Path("/lib/modules", platform.release())
    index = "\n".join(files.read(folder / name) or "" for name in ("modules.dep", "modules.builtin"))
    return [name for name in host_rules.MODULES if is_loaded(name) or f"/{name}.ko" in index]


def _space(folder: str) -> dict[str, int]:
    usage = shutil.disk_usage(next(path for path in (Path(folder), *Path(folder).parents) if path.exists()))
    return {"free": usage.free, "total": usage.total}


def _product_uuid() -> str:
    with suppress(OSError):  # only root may read it
        written = Path("/sys/class/dmi/id/product_uuid").read_text().strip().lower()
        return "" if _BLANK_UUID.fullmatch(written) else written
    return ""
