"""containerd: configured, and running with that configuration."""

from __future__ import annotations

import hashlib
import re
from functools import partial

from .._host import commands, files, programs, systemd
from .._model import containerd_config, units
from .._model.errors import PortsideError, about, redact
from .._model.values import Json
from .plan import Plan

UNIT = "containerd.service"
CONFIGURATION = "/etc/containerd/config.toml"
REVISION_DROP_IN = systemd.UNITS / f"{UNIT}.d/portside-revision.conf"
_REVISION = "PORTSIDE_REVISION"


def origin() -> str | None:
    """Where the installed containerd came from, in the words of the setting."""
    if "containerd" in programs.installed():
        return "upstream"
    return "package" if commands.find("containerd") else None


def installed_version() -> str:
    answer = commands.run("containerd", "--version").stdout
    return next(iter(re.findall(r"[0-9]+\.[0-9]+\.[0-9]+", answer)), answer)


def image_names() -> set[str]:
    """The images that the node has, each also without its tag."""
    if not commands.find("ctr") or not systemd.is_active(UNIT):
        return set()
    listed = commands.run("ctr", "--namespace=k8s.io", "images", "list", "--quiet", check=False).stdout.split()
    return {name for reference in listed for name in (reference, reference.rpartition(":")[0])}


def converge(result: Plan, version: str, pause_image: str, extra: Json, reinstalled: bool = False) -> None:
    with about("containerd_config"):
        text = containerd_config.render(containerd_config.build(version, pause_image, extra))
    if files.read(CONFIGURATION) != text:
        if reinstalled:
            result.not_checked.append("containerd's configuration: its validator is not installed yet")
            result.then(partial(_validate, text, extra))
        else:
            _validate(text, extra)
        result.take_over(CONFIGURATION)
    rewritten = result.file(CONFIGURATION, text, 0o600)  # it may hold registry credentials

    # The daemon carries the revision that it started with, so a run that died before its restart is finished.
    revision = hashlib.sha256(f"{version}\n{units.CONTAINERD}\n{redact(text)}".encode()).hexdigest()[:16]
    result.file(REVISION_DROP_IN, f"{units.HEADER}[Service]\nEnvironment={_REVISION}={revision}\n")
    if not systemd.is_enabled(UNIT):
        result.change(f"enable {UNIT}", partial(systemd.enable, UNIT))
    running = systemd.environment(UNIT)
    if reinstalled or rewritten or (running or {}).get(_REVISION) != revision:
        result.change(f"{'restart' if running else 'start'} {UNIT}", _restart)


def _validate(text: str, extra: Json) -> None:
    with files.private(text) as path:
        dump = commands.run("containerd", "--config", path, "config", "dump", check=False)
    if not dump.ok:
        raise PortsideError(f"containerd_config: containerd refuses it: {dump.tail(3)}")
    if ignored := containerd_config.ignored(extra, dump.stdout):
        raise PortsideError(
            f"containerd_config: containerd {installed_version()} would ignore {', '.join(ignored)}. "
            "`containerd config default` lists the keys that it knows."
        )


def _restart() -> None:
    systemd.restart(UNIT)
    # containerd starts happily with a plugin that failed to load.
    plugins = commands.run("ctr", "plugins", "ls").stdout
    if not re.search(r"(?m)^io\.containerd\.grpc\.v1\s+cri\s.*\bok\s*$", plugins):
        errors = [line for line in systemd.journal(UNIT, 200).splitlines() if re.search(r"failed to load.*cri", line)]
        raise PortsideError(f"containerd runs without its CRI plugin. Check containerd_config. {' '.join(errors[-1:])}")
