"""What the machine is and has: its system, its size, its kernel's features and the IDs that tell it from a clone."""

from __future__ import annotations

import os
import platform
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..._model.health.facts import Machine
from ..._model.node import host_rules, kernel_settings
from .. import firewalls
from ..proxy import apt, dnf
from . import commands, files, linux, state

_CGROUP2_CONTROLLERS = "/sys/fs/cgroup/cgroup.controllers"
# What firmware reports when its maker has set no UUID.
_BLANK_UUID = re.compile(r"[0f-]*|03000200-0400-0500-0006-000700080009|00020003-0004-0005-0006-000700080009")


def facts(further_modules: Sequence[str] = ()) -> Machine:
    """The machine's facts, which tell of the modules that we may need, and of these."""
    modules = [*host_rules.MODULES, *further_modules]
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
        "has_packaged_kubelet": has_packaged_kubelet(),
        "architecture": architecture(),
        "glibc": glibc(),
        "kernel": platform.release(),
        "kernel_modules": linux.available(modules),
        "switched_off_modules": linux.switched_off(modules),
        "has_modules_to_install": missing_modules_package([*kernel_settings.MODULES, *further_modules]) is not None,
        "cgroup_version": 1 if unified is None else 2,
        "cgroup_controllers": separate if unified is None else unified.split(),
        "cores": len(os.sched_getaffinity(0)),
        "memory": int(memory[1]) * 1024 if memory else 0,
        "disks": {folder: _space(folder) for folder in host_rules.DISKS},
        "machine_id": (files.read("/etc/machine-id") or "").strip(),
        # A container sees the firmware of the machine that it runs on.
        "product_uuid": "" if os.path.exists("/run/systemd/container") else _product_uuid(),
    }


def has_packaged_kubelet() -> bool:
    return os.path.exists("/usr/bin/kubelet")


def architecture() -> str:
    return platform.machine()


def glibc() -> str:
    return platform.libc_ver()[1]


def missing_modules_package(modules: Sequence[str]) -> str | None:
    """The package to install if the kernel lacks one of these. Cloud images of the RHEL family 10 leave it out."""
    name = f"kernel-modules-extra-{platform.release()}"
    may_help = dnf.is_present() and not apt.is_present() and len(linux.available(modules)) < len(modules)
    return name if may_help and not commands.run("rpm", "--query", name, check=False).ok else None


def _space(folder: str) -> dict[str, int]:
    usage = shutil.disk_usage(next(path for path in (Path(folder), *Path(folder).parents) if path.exists()))
    return {"free": usage.free, "total": usage.total}


def _product_uuid() -> str:
    with suppress(OSError):  # only root may read it
        written = Path("/sys/class/dmi/id/product_uuid").read_text().strip().lower()
        return "" if _BLANK_UUID.fullmatch(written) else written
    return ""
