"""The API server on this node: its process, its logs, and replacing it."""

from __future__ import annotations

import re
from pathlib import Path

from .._model import addresses, documents, flags
from .._model.apiserver_pod import flags_of
from .._model.errors import PortsideError
from .._model.values import Json
from . import commands, files, kubeadm, processes
from .kubectl import Kubectl

PROGRAM = "kube-apiserver"
START_SECONDS = 180


def running_with(pod: Json) -> set[int]:
    wanted = flags_of(pod)
    return {pid for pid, line in processes.named(PROGRAM).items() if flags.from_command(line) == wanted}


def stray_manifests() -> list[Path]:
    """The kubelet reads every file there, whatever its name, and the last one wins."""
    others = [path for path in kubeadm.MANIFESTS.glob("[!.]*") if path.is_file() and path != kubeadm.APISERVER_MANIFEST]
    return [path for path in others if re.search(rf"(?m)^  name: {PROGRAM}\s*$", files.read(path) or "")]


def check_flags(wanted: flags.Flags) -> None:
    """Ask the running server's own binary, which parses its flags before it prints its version."""
    for pid in processes.named(PROGRAM):
        arguments = [f"--{name}={value}" for name, given in wanted.items() for value in given]
        answer = commands.run(f"/proc/{pid}/exe", *arguments, "--version", check=False)
        if errors := re.findall(r"(?m)^Error: (.*)", answer.stderr):
            raise PortsideError(f"{PROGRAM} refuses its flags: {errors[0]}. Nothing was changed.")
        return


def why_not_ready(kubectl: Kubectl, pod: Json) -> str | None:
    """Ask this very server, as the cluster's endpoint may lead to another."""
    own = flags_of(pod)
    server = addresses.join_host_port(own["advertise-address"][-1], int(own["secure-port"][-1]))
    return kubectl.why_not_ready(f"--server=https://{server}")


def replace(kubectl: Kubectl, manifest: str, trusted: bool = False) -> None:
    """Write the manifest, and wait for a new process that has its flags and is ready.

    A crash ends the wait, unless the manifest is `trusted` because it has run before.
    """
    pod = documents.read(manifest)[0]
    differs = documents.read(files.read(kubeadm.APISERVER_MANIFEST) or "") != [pod]
    old_processes = set(processes.named(PROGRAM)) if differs and not trusted else set()
    old_logs = set(_logs())
    files.write(kubeadm.APISERVER_MANIFEST, manifest, 0o600)

    def obstacle() -> str | None:
        new_logs = [log for log in _logs() if log not in old_logs]
        if len(new_logs) > 1 and not trusted:
            raise PortsideError(f"it exits with: {_last_words(new_logs[0])}")
        if not running_with(pod) - old_processes:
            return "the kubelet has not started it; see `journalctl -u kubelet`"
        return why_not_ready(kubectl, pod)

    if reason := commands.wait(obstacle, START_SECONDS):
        raise PortsideError(f"it is not ready after {START_SECONDS} s: {reason}")


def last_words() -> str:
    logs = _logs()
    return _last_words(logs[-1]) if logs else ""


def _logs() -> list[Path]:
    """One file for each start of the container, oldest first."""
    started = {}
    for log in Path("/var/log/pods").glob(f"kube-system_{PROGRAM}-*/{PROGRAM}/*.log"):
        try:
            started[log] = log.stat().st_mtime
        except FileNotFoundError:
            continue  # the kubelet has just cleaned it up
    return sorted(started, key=started.__getitem__)


def _last_words(log: Path) -> str:
    lines = [line.split(" ", 3)[-1] for line in (files.read(log) or "").splitlines()]
    errors = [line for line in lines if re.match(r"[EF][0-9]{4} |Error: ", line)]
    return "\n".join((errors or lines)[-2:])
