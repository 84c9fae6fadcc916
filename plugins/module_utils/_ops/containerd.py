"""containerd: configured, and running with that configuration."""

from __future__ import annotations

import hashlib
import re
from functools import partial

from .._host import commands, files, kubelet, programs, systemd
from .._model import containerd_config, units
from .._model.errors import PortsideError, about, redact
from .._model.values import Json
from . import transaction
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
    planner = partial(_converge, version=version, text=text, extra=extra, reinstalled=reinstalled)
    if not transaction.recover(result, [_SUBJECT], planner):
        planner(result)


def _converge(result: Plan, version: str, text: str, extra: Json, reinstalled: bool) -> None:
    old, running = files.read(CONFIGURATION), systemd.environment(UNIT)
    if old != text:
        if reinstalled:
            result.not_checked.append("containerd's configuration: its validator is not installed yet")
            result.then(partial(_validate, text, extra))
        else:
            _validate(text, extra)
        result.take_over(CONFIGURATION)
    # The daemon carries the revision that it started with, so a run that died before its restart is finished.
    revision = hashlib.sha256(f"{version}\n{units.CONTAINERD}\n{redact(text)}".encode()).hexdigest()[:16]
    wanted: Json = {
        CONFIGURATION: {"text": text, "mode": 0o600},  # it may hold registry credentials
        str(REVISION_DROP_IN): {
            "text": f"{units.HEADER}[Service]\nEnvironment={_REVISION}={revision}\n",
            "mode": 0o644,
        },
    }
    if not systemd.is_enabled(UNIT):
        result.change(f"enable {UNIT}", partial(systemd.enable, UNIT))
    if running and old not in (None, text) and not reinstalled:
        result.change(f"write {CONFIGURATION}", None, redact(old or ""), redact(text))
        result.change(f"restart {UNIT}")
        new = {"files": wanted, "tolerated": kubelet.known_troubles() if systemd.is_active(kubelet.UNIT) else None}
        transaction.plan(result, _SUBJECT, {"files": transaction.on_disk(wanted)}, new)
        return
    rewritten, _ = (result.file(path, file["text"], file["mode"]) for path, file in wanted.items())
    if reinstalled or rewritten or (running or {}).get(_REVISION) != revision:
        result.change(f"{'restart' if running else 'start'} {UNIT}", _restart)


def _activate(wanted: transaction.State, trusted: bool) -> None:
    _restart()
    if wanted.get("tolerated") is not None:
        kubelet.await_well(wanted["tolerated"], trusted)


_SUBJECT = transaction.Subject("containerd", "containerd configuration", _activate)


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
