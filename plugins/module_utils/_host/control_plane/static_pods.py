"""A control-plane pod on this node: its process, its logs, and replacing it."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from ..._model.base import documents
from ..._model.base.errors import PortsideError, about
from ..._model.base.values import Json, dig
from ..._model.control_plane import components, flags, pod_proxy
from ..._model.control_plane.components import APISERVER, ETCD, Component
from ..._model.control_plane.static_pod import STARTS, flags_of, with_next_revision
from ..._model.proxy import proxy
from ..kubeadm import kubeadm
from ..system import commands, files, processes, timeouts
from . import keepalived, pod_health

START_SECONDS = 180
STEADY_SECONDS = 5
_SHORT_PAUSE_SECONDS = 5
_OLD_POD_SECONDS = 8
# The kubelet may remove a pod's folder before the pod's own worker, which looks every 0.3 s, has given up its name.
_RELEASE_SECONDS = 0.6
_KUBELET_PODS = Path("/var/lib/kubelet/pods")
# A server that is starting refuses requests too, but only until it has read its RBAC rules.
_REFUSAL_SECONDS = 30
_REFUSAL = re.compile(r"answers 40[13]|Unauthorized|must be logged in|Forbidden|x509|cannot reach this node's")
_ERROR_LINE = re.compile(r'[EF][0-9]{4} |Error: |panic: |\{"level":"(error|fatal|panic)"|\{.*"err":')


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


def answers(component: Component) -> bool:
    """Whether it runs on this host as its manifest says, and passes the kubelet's probes."""
    with suppress(PortsideError, OSError):
        pod = read(component)[1]
        is_running = any(map(processes.is_the_hosts_root, running_with(component, pod)))
        return is_running and not pod_health.why_not_ready(component, pod)
    return False


def read(component: Component) -> tuple[str, Json]:
    """The manifest's text and its pod. Fails if it is missing, invalid or there twice."""
    path = manifest_path(component)
    manifest = files.read(path)
    if manifest is None:
        raise PortsideError(f"{path} is missing. Run this on a kubeadm control plane.")
    if strays := stray_manifests(component):
        raise PortsideError(
            f"{strays[0]} defines the {component.title} too, and the kubelet reads it. Move it out of that folder."
        )
    with about(str(path)):
        pod = next(iter(documents.read(manifest)), {})
        if not any(dig(each, "command") for each in dig(pod, "spec", "containers", default=[])[:1]):
            raise PortsideError("it is not a pod with a command. Repair it, or have kubeadm write it again.")
    return manifest, pod


def read_all() -> dict[Component, Json]:
    return {each: read(each)[1] for each in components.ALL if manifest_path(each).exists()}


def stray_manifests(component: Component) -> list[Path]:
    """Other files in the manifests folder that define this pod.

    The kubelet reads every file there, whatever its name, and the last one wins.
    """
    others = [path for path in kubeadm.MANIFESTS.glob("[!.]*") if path.is_file() and path != manifest_path(component)]
    name = rf"""(?m)^ +["']?name["']?: ["']?{component.program}["']?,?\s*$"""
    return [path for path in others if re.search(name, files.read(path) or "")]


def replace(
    component: Component,
    manifest: str,
    trusted: bool,
    duties: Iterable[str],
    when_ready: Callable[[], None] = lambda: None,
) -> None:
    """Write the manifest, and wait for a new process that has its flags, is ready and stays so.

    A crash ends the wait, unless the manifest is `trusted` because it has run before. `when_ready` is called each
    time that the process is found ready, so its work overlaps the watch.
    """
    if component in (APISERVER, ETCD) and not trusted:
        keepalived.pass_address_on()
    pod = documents.read(manifest)[0]
    start = _StartWatch(component, pod, trusted, duties)
    if component == APISERVER and start.old_pod:
        _end_old_pod(component, start.old_pod, pod)
    files.write(manifest_path(component), manifest, 0o600)

    def obstacle() -> str | None:
        if not (found := start.obstacle()):
            when_ready()
        return found

    if reason := commands.wait_steady(obstacle, START_SECONDS, STEADY_SECONDS):
        waited = timeouts.scaled(START_SECONDS)
        raise PortsideError(f"it is not ready after {waited} s: {reason}\n{recent_errors(component)}".strip())


def _end_old_pod(component: Component, old_logs: Path, new_pod: Json) -> None:
    """End the old pod with a stand-in manifest, and wait until it is gone.

    A pod whose predecessor is still shutting down gets its next chance only after 10 to 15 s. The stand-in takes that
    pause in place of the real one. It is the new pod too, so a run that is killed here leaves a server that starts.
    """
    folder = _KUBELET_PODS / old_logs.parent.name.rpartition("_")[2]
    if folder.exists():
        stand_in = with_next_revision(new_pod, "portside.k8s/stand-in")
        files.write(manifest_path(component), documents.dump(stand_in), 0o600)
        commands.wait(lambda: "the old pod is still there" if folder.exists() else None, _OLD_POD_SECONDS, 0.1)
        time.sleep(_RELEASE_SECONDS)


def end_old_processes(component: Component, earlier: Iterable[int]) -> None:
    """End those of its earlier processes that still run. The kubelet starts a new one."""

    def remaining() -> set[int]:
        return set(filter(processes.is_the_hosts_root, processes.named(component.program))).intersection(earlier)

    for pid in remaining():
        processes.ask_to_end(pid)
    commands.wait(lambda: "it still runs" if remaining() else None, _SHORT_PAUSE_SECONDS, 0.1)


def end_back_off(component: Component) -> None:
    """Have the kubelet start the component now, if it does not run.

    The kubelet pauses for up to five minutes before it starts a container again, but not for a pod that differs.
    """

    def obstacle() -> str | None:
        return None if processes.named(component.program) else "it does not run"

    if manifest_path(component).exists() and commands.wait(obstacle, _SHORT_PAUSE_SECONDS):
        with suppress(PortsideError):  # a manifest that cannot be read is the business of its own change
            pod = with_next_revision(read(component)[1], STARTS)
            for log in logs(component)[-1:]:
                _end_old_pod(component, log.parent, pod)
            files.write(manifest_path(component), documents.dump(pod), 0o600)
            commands.wait(obstacle, 60)


def logs(component: Component) -> list[Path]:
    """The container's log files, one for each start, oldest first."""
    started = {}
    for log in Path("/var/log/pods").glob(f"kube-system_{component.program}-*/{component.program}/*.log"):
        with suppress(FileNotFoundError):  # the kubelet has just cleaned it up
            started[log] = log.stat().st_mtime
    return sorted(started, key=started.__getitem__)


def recent_errors(component: Component) -> str:
    """The last error lines of the last two starts. The newest may not have come to its error yet."""
    return _errors([line for log in logs(component)[-2:] for line in _lines(log)])


class _StartWatch:
    """Watches one start of a pod. Made before its manifest is written."""

    def __init__(self, component: Component, pod: Json, trusted: bool, duties: Iterable[str]) -> None:
        self._component, self._pod, self._trusted, self._duties = component, pod, trusted, list(duties)
        differs = not trusted and documents.read(files.read(manifest_path(component)) or "") != [pod]
        self._old_processes = set(processes.named(component.program)) if differs else set()
        self._old_logs = logs(component)
        # The old pod may restart meanwhile, as it loses its lease while the API server is away.
        self.old_pod = self._old_logs[-1].parent if self._old_logs and differs else None
        self._pids: set[int] = set()
        self._first_renewal: str | None = None
        self._refused_since: float | None = None

    def obstacle(self) -> str | None:
        new_logs = [log for log in logs(self._component) if log not in self._old_logs and log.parent != self.old_pod]
        of_newest_pod = [log for log in new_logs if log.parent == new_logs[-1].parent]
        if len(of_newest_pod) > 1 and not self._trusted:
            raise PortsideError(f"it exits with: {_errors(_lines(of_newest_pod[0]))}")
        pids = running_with(self._component, self._pod) - self._old_processes
        if pids != self._pids or not pids:
            self._pids = pids
            self._first_renewal = pod_health.lease_renewal(self._component, self._pod) if pids else None
            return "the kubelet has not started it; see `journalctl -u kubelet`"
        reason = pod_health.why_not_ready(self._component, self._pod) or self._why_idle()
        if not self._trusted:
            self._give_up_on_refusals(reason)
        return reason

    def _why_idle(self) -> str | None:
        must_lead = self._first_renewal is not None and not self._trusted
        if must_lead and pod_health.lease_renewal(self._component, self._pod) in ("", self._first_renewal):
            return "nobody renews its lease"
        reason = pod_health.why_duties_fail(self._duties, self._pod)
        self._duties = self._duties if reason else []
        return reason

    def _give_up_on_refusals(self, reason: str | None) -> None:
        self._refused_since = (self._refused_since or time.monotonic()) if _REFUSAL.search(reason or "") else None
        if self._refused_since and time.monotonic() - self._refused_since > timeouts.scaled(_REFUSAL_SECONDS):
            raise PortsideError(f"it runs, but {reason}")


def _lines(log: Path) -> list[str]:
    return [line.split(" ", 3)[-1] for line in (files.read(log) or "").splitlines()]


def _errors(lines: list[str]) -> str:
    return "\n".join(line[:1000] for line in ([line for line in lines if _ERROR_LINE.match(line)] or lines)[-2:])
