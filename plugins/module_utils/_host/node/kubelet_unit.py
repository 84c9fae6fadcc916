"""How systemd starts the kubelet, where a package or the user has a say in that."""

from __future__ import annotations

import re
from pathlib import Path

from ..._model.base import units
from ..._model.control_plane import flags
from ..._model.control_plane.flags import Flags
from ..kubeadm import kubeadm
from ..releases import programs
from ..system import files, processes, systemd
from .kubelet import UNIT

_EXTRA = "KUBELET_EXTRA_ARGS"


def is_theirs() -> bool:
    """Whether this is a member whose kubelet we did not install. It keeps that one until an upgrade."""
    return kubeadm.is_member() and "kubelet" not in programs.installed()


def their_command() -> str:
    """The command line that others' files give the kubelet, with its variables as they are written. "" for none.

    Their unit counts only until ours replaces it.
    """
    paths = [*([_unit_file()] if is_theirs() else []), *systemd.drop_ins(UNIT)]
    texts = [text for text in map(files.read, paths) if text and not units.is_ours(text)]
    joined = re.sub(r"\\\n\s*", " ", "\n".join(texts))
    return str(next(reversed(re.findall(r"(?m)^\s*ExecStart *= *(.*?)\s*$", joined)), ""))


def running_flags() -> Flags:
    pid = int(systemd.show(UNIT, "MainPID") or 0)
    return flags.from_command(processes.named("kubelet").get(pid, []))


def extra_flags() -> Flags:
    """The running flags beside those that kubeadm and our unit give every kubelet."""
    usual = flags.from_environment_file(f"{units.kubelet(has_own_fields=True)} {files.read(kubeadm.KUBELET_FLAGS)}")
    return {name: given for name, given in running_flags().items() if usual.get(name) != given}


def flags_lost_with_their_unit() -> list[str]:
    """The names of the running flags that our unit would not pass on. It replaces their unit, but not its drop-ins."""
    is_in_unit = f"{_EXTRA}=" in (files.read(_unit_file()) or "")
    of_drop_ins = "" if is_in_unit else (systemd.environment(UNIT) or {}).get(_EXTRA, "")
    return sorted(set(extra_flags()) - {*flags_in_files(), *flags.from_environment_file(of_drop_ins)})


def flags_in_files() -> Flags:
    """The user's flags in the file that Debian's packages have for them, or in that of the RPMs."""
    return flags.from_environment_file(
        " ".join(files.read(f"/etc/{each}/kubelet") or "" for each in ("default", "sysconfig"))
    )


def _unit_file() -> Path:
    return Path(systemd.show(UNIT, "FragmentPath") or systemd.UNITS / UNIT)
