"""containerd: configured, and running with that configuration."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ..._host.node import cri, image_store, kubelet
from ..._host.releases import programs
from ..._host.system import commands, files, processes, systemd
from ..._model.base import masking, toml, units
from ..._model.base.errors import PortsideError, about
from ..._model.base.values import Json, digest
from ..._model.node import containerd_adoption, containerd_config
from .. import transaction
from ..plan import Plan

UNIT = image_store.UNIT
CONFIGURATION = containerd_config.CONFIGURATION
REVISION_DROP_IN = systemd.UNITS / f"{UNIT}.d/portside-revision.conf"
# Sorts first, so that a drop-in of the user's wins.
LIMITS_DROP_IN = systemd.UNITS / f"{UNIT}.d/00-portside-limits.conf"
_LEAST_OPEN_FILES = 65535
DATA_FOLDER = "/var/lib/containerd"
_REVISION = "PORTSIDE_REVISION"


@dataclass(frozen=True)
class Wanted:
    version: str
    configuration: Json
    extra: Json
    reinstalled: bool = False
    # Where the user's files have a say too: the cgroup driver that the daemon must report.
    uses_systemd: bool | None = None


def origin() -> str | None:
    """Where the installed containerd came from, in the words of the setting. "package" is any but ours."""
    if "containerd" in programs.installed():
        return "upstream"
    return "package" if commands.find("containerd") else None


def installed_version() -> str:
    answer = commands.run("containerd", "--version").stdout
    return next(iter(re.findall(r"[0-9]+\.[0-9]+\.[0-9]+", answer)), answer)


def other_namespaces() -> list[str]:
    """The namespaces of other clients, such as Docker. A stopped containerd shows only those that ran a container."""
    names = {path.name for path in files.matching(DATA_FOLDER, "io.containerd.runtime.v2.task/*")}
    if commands.find("ctr") and systemd.is_active(UNIT):
        names.update(commands.run("ctr", "namespaces", "list", "--quiet", check=False).stdout.split())
    return sorted(names - {"k8s.io"})


def converge(result: Plan, version: str, pause_image: str, extra: Json, reinstalled: bool = False) -> None:
    """Run containerd with our own configuration."""
    run_with(result, Wanted(version, containerd_config.build(version, pause_image, extra), extra, reinstalled))


def run_with(result: Plan, wanted: Wanted) -> None:
    """Write this configuration, and restart containerd if it runs with another."""
    with about("containerd_config"):
        text = containerd_config.render(wanted.configuration)
    transaction.after_recovery(result, [SUBJECT], partial(_converge, asked=wanted, text=text))


def dump(text: str, subject: str) -> str:
    """Every setting that containerd would have with that file."""
    with files.private(text) as path:
        dumped = commands.run("containerd", "--config", path, "config", "dump", check=False)
    if not dumped.ok:
        raise PortsideError(f"{subject}: containerd refuses it: {dumped.tail(3)}")
    return dumped.stdout


def _converge(result: Plan, asked: Wanted, text: str) -> None:
    old, running = files.read(CONFIGURATION), systemd.environment(UNIT)
    if old != text:
        if asked.reinstalled:
            result.not_checked.append("containerd's configuration: its validator is not installed yet")
            result.then(partial(_validate, text, asked.extra))
        else:
            _validate(text, asked.extra)
        result.take_over(CONFIGURATION)
    # The daemon carries the revision that it started with, so a run that died before its restart is finished.
    revision = digest(f"{asked.version}\n{units.CONTAINERD}\n{containerd_config.for_revision(text)}")
    drop_in = f"{units.HEADER}[Service]\nEnvironment={_REVISION}={revision}\n"
    wanted: dict[str, files.File] = {
        CONFIGURATION: {"text": text, "mode": 0o600},  # it may hold registry credentials
        str(REVISION_DROP_IN): {"text": drop_in, "mode": 0o644},
    }
    result.enable(UNIT, starts_next=not running)
    if _needs_limits() and result.file(LIMITS_DROP_IN, units.OPEN_FILES) and running:
        result.change(f"let new pods open {_LEAST_OPEN_FILES} files or more", _raise_open_files)
    if running and old not in (None, text) and not asked.reinstalled:
        result.change(f"write {CONFIGURATION}", None, _shown(old or ""), _shown(text))
        result.change(f"restart {UNIT}")
        tolerated = kubelet.bad_conditions() if systemd.is_active(kubelet.UNIT) else None
        new = transaction.State(files=wanted, tolerated=tolerated, uses_systemd=asked.uses_systemd)
        transaction.plan(result, SUBJECT, {"files": transaction.on_disk(wanted)}, new)
        return
    rewritten, _ = (result.file(path, file["text"], file["mode"], _shown) for path, file in wanted.items())
    if asked.reinstalled or rewritten or (running or {}).get(_REVISION) != revision or _mismatch(asked.uses_systemd):
        result.change(f"{'restart' if running else 'start'} {UNIT}", partial(_restart, asked.uses_systemd))


def _needs_limits() -> bool:
    """Whether pods would get too few open files from the unit alone. Some distributions' units allow enough."""
    if files.exists(LIMITS_DROP_IN):
        return True
    soft = systemd.show(UNIT, "LimitNOFILESoft")
    return origin() != "package" or (soft.isdigit() and int(soft) < _LEAST_OPEN_FILES)


def _raise_open_files() -> None:
    """Give the running daemon the limit of its unit, without a restart if it allows that."""
    systemd.reload()
    if not processes.pass_on_open_files(int(systemd.show(UNIT, "MainPID"))):
        systemd.restart(UNIT)


def _shown(text: str) -> str:
    """The configuration for a diff. Only its tables tell a registry's header from any other key."""
    with suppress(PortsideError, ValueError):
        return masking.text(text, masking.secrets_in(toml.read(text)))
    return text


def _activate(wanted: transaction.State, trusted: bool) -> None:
    if trusted and not units.is_ours(files.read(CONFIGURATION)):
        systemd.restart(UNIT)  # the user's own file is back, which may well disable CRI
        return
    _restart(wanted.get("uses_systemd"))
    if wanted.get("tolerated") is not None:
        kubelet.await_healthy(wanted["tolerated"], trusted)


SUBJECT = transaction.Subject("containerd", "containerd configuration", _activate)


def _validate(text: str, extra: Json) -> None:
    if ignored := containerd_config.ignored(extra, dump(text, "containerd_config"), toml.read(text).get("version")):
        raise PortsideError(
            f"containerd_config: containerd {installed_version()} would ignore {', '.join(ignored)}. "
            "`containerd config default` lists the keys that it knows."
        )


def _mismatch(uses_systemd: bool | None) -> str | None:
    """How the running daemon differs from the wanted cgroup driver, or None if it does not."""
    if uses_systemd is None:
        return None
    if (running := cri.configuration()) is None:
        return f"does not answer CRI at {containerd_config.SOCKET}"
    if containerd_adoption.uses_systemd(running) != uses_systemd:
        return f"runs with SystemdCgroup = {str(not uses_systemd).lower()}"
    return None


def _restart(uses_systemd: bool | None) -> None:
    systemd.restart(UNIT)
    # containerd starts happily with a plugin that failed to load.
    plugins = commands.run("ctr", "plugins", "ls").stdout
    if not re.search(r"(?m)^io\.containerd\.grpc\.v1\s+cri\s.*\bok\s*$", plugins):
        errors = [line for line in systemd.journal(UNIT, 200).splitlines() if re.search(r"failed to load.*cri", line)]
        raise PortsideError(f"containerd runs without its CRI plugin. Check containerd_config. {' '.join(errors[-1:])}")
    if mismatch := commands.wait(partial(_mismatch, uses_systemd), timeout=30, interval=0.2):
        raise PortsideError(
            f"containerd {mismatch}, although {CONFIGURATION} says otherwise. "
            f"Remove the flag or the file that overrides it; `systemctl cat {UNIT}` shows how it starts."
        )
