"""A control-plane pod on this node: its process, its logs, and replacing it."""

from __future__ import annotations

import re
from pathlib import Path

from .._model import addresses, documents, flags, pod_proxy, proxy
from .._model.components import APISERVER, Component
from .._model.errors import PortsideError
from .._model.static_pod import container_of, flags_of
from .._model.values import Json, dig
from . import commands, files, kubeadm, processes, web
from .kubectl import Kubectl

START_SECONDS = 180


def manifest_path(component: Component) -> Path:
    return kubeadm.MANIFESTS / f"{component.program}.yaml"


def proxy_variables(pid: int) -> dict[str, str]:
    return {name: value for name, value in processes.environment(pid).items() if proxy.is_variable(name)}


def running_with(component: Component, pod: Json) -> set[int]:
    """The processes that have this pod's flags and proxy."""
    return {
        pid
        for pid, line in processes.named(component.program).items()
        if flags.from_command(line) == flags_of(pod) and proxy_variables(pid) == pod_proxy.variables(pod)
    }


def stray_manifests(component: Component) -> list[Path]:
    """The kubelet reads every file there, whatever its name, and the last one wins."""
    others = [path for path in kubeadm.MANIFESTS.glob("[!.]*") if path.is_file() and path != manifest_path(component)]
    return [path for path in others if re.search(rf"(?m)^  name: {component.program}\s*$", files.read(path) or "")]


def check_flags(component: Component, wanted: flags.Flags) -> None:
    """Ask the running process's own binary, which parses its flags before it prints its version."""
    for pid in processes.named(component.program):
        arguments = [f"--{name}={value}" for name, given in wanted.items() for value in given]
        answer = commands.run(f"/proc/{pid}/exe", *arguments, "--version", check=False)
        if errors := re.findall(r"(?m)^Error: (.*)", answer.stderr):
            raise PortsideError(f"{component.program} refuses its flags: {errors[0]}. Nothing was changed.")
        return


def replace(kubectl: Kubectl, component: Component, manifest: str, trusted: bool = False) -> None:
    """Write the manifest, and wait for a new process that has its flags and is ready.

    A crash ends the wait, unless the manifest is `trusted` because it has run before.
    """
    pod = documents.read(manifest)[0]
    differs = documents.read(files.read(manifest_path(component)) or "") != [pod]
    old_processes = set(processes.named(component.program)) if differs and not trusted else set()
    old_logs = _logs(component)
    # The old pod may restart meanwhile, as it loses its lease while the API server is away.
    old_pod = old_logs[-1].parent if old_logs and differs else None
    files.write(manifest_path(component), manifest, 0o600)

    def obstacle() -> str | None:
        new_logs = [log for log in _logs(component) if log not in old_logs and log.parent != old_pod]
        if len(new_logs) > 1 and not trusted:
            raise PortsideError(f"it exits with: {_last_words(new_logs[0])}")
        if not running_with(component, pod) - old_processes:
            return "the kubelet has not started it; see `journalctl -u kubelet`"
        return _why_not_serving(kubectl, pod) if component == APISERVER else _why_unhealthy(pod)

    if reason := commands.wait(obstacle, START_SECONDS):
        raise PortsideError(f"it is not ready after {START_SECONDS} s: {reason}")


def last_words(component: Component) -> str:
    logs = _logs(component)
    return _last_words(logs[-1]) if logs else ""


def _why_not_serving(kubectl: Kubectl, pod: Json) -> str | None:
    """Ask this very server, as the cluster's endpoint may lead to another."""
    own = flags_of(pod)
    server = addresses.join_host_port(own["advertise-address"][-1], int(own["secure-port"][-1]))
    return kubectl.why_not_ready(f"--server=https://{server}")


def _why_unhealthy(pod: Json) -> str | None:
    """Ask what the kubelet asks."""
    container = container_of(pod)
    probe = dig(container, "livenessProbe", "httpGet")
    if probe is None:
        return None
    named = {entry.get("name"): entry["containerPort"] for entry in container.get("ports") or []}
    site = addresses.join_host_port(probe.get("host", "127.0.0.1"), named.get(probe["port"], probe["port"]))
    try:
        status = web.status(f"{probe.get('scheme', 'http').lower()}://{site}{probe['path']}")
    except PortsideError as error:
        return str(error)
    return None if status == 200 else f"{probe['path']} answers {status}"


def _logs(component: Component) -> list[Path]:
    """One file for each start of the container, oldest first."""
    started = {}
    for log in Path("/var/log/pods").glob(f"kube-system_{component.program}-*/{component.program}/*.log"):
        try:
            started[log] = log.stat().st_mtime
        except FileNotFoundError:
            continue  # the kubelet has just cleaned it up
    return sorted(started, key=started.__getitem__)


def _last_words(log: Path) -> str:
    lines = [line.split(" ", 3)[-1] for line in (files.read(log) or "").splitlines()]
    errors = [line for line in lines if re.match(r"[EF][0-9]{4} |Error: ", line)]
    return "\n".join((errors or lines)[-2:])
