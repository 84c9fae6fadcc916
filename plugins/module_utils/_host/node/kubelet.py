"""A kubelet: what it runs with, and whether its node stays healthy. Needs only the standard library."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from ..._model.base import units
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig
from ..._model.kubeadm import kubeadm_config
from ..._model.node import serving_requests
from ..kube.kubectl import Kubectl
from ..kubeadm import kubeadm
from ..system import commands, files, processes, systemd, timeouts

UNIT = "kubelet.service"
CONFIGURATION = "/var/lib/kubelet/config.yaml"
OWN_FIELDS = f"{units.KUBELET_FOLDER}/portside.conf"
_STATE_FILES = ("/var/lib/kubelet/cpu_manager_state", "/var/lib/kubelet/memory_manager_state")
SERVING_CERTIFICATE = Path("/var/lib/kubelet/pki/kubelet-server-current.pem")
_COMPLAINT = re.compile(r'failed to (?:validate kubelet configuration, error|set feature gates[^:]*): (.*?)"?$', re.M)
ASKED_AT_ONCE = 16
SETTLE_SECONDS = 90
# The kubelet looks at its runtime every 5 s and for pressure every 10 s, and reports every 10 s.
STEADY_SECONDS, PRESSURE_SECONDS = 15, 30


def own_kubectl() -> Kubectl:
    """kubectl with the credentials of this node's kubelet."""
    return Kubectl(str(kubeadm.KUBELET_KUBECONFIG))


def own_object(kind: str, *arguments: str) -> Json | None:
    """This node's object of that kind, such as its Node or Lease. None if the cluster cannot be asked."""
    if not kubeadm.is_member() or not commands.find("kubectl"):
        return None
    return next(iter(own_kubectl().try_get(kind, kubeadm.node_name(), *arguments, "--request-timeout=3s")), None)


def await_registration() -> None:
    """Wait until the kubelet has made its Node. A worker's `kubeadm join` may end before that."""
    commands.wait_or_fail(
        lambda: None if own_object("node") else recent_errors() or "the kubelet logs nothing",
        SETTLE_SECONDS,
        "the kubelet has not registered its node",
    )


def configz(kubectl: Kubectl, node: str) -> Json:
    """The configuration that a node's kubelet runs with."""
    answer = kubectl.raw(f"/api/v1/nodes/{node}/proxy/configz", seconds=5)
    try:
        return dict(json.loads(answer.stdout)["kubeletconfig"])
    except (ValueError, KeyError, TypeError):
        raise PortsideError("its /configz holds no configuration.") from None


def unreachable(kubectl: Kubectl, nodes: Collection[str]) -> dict[str, str]:
    """Each of these nodes whose kubelet does not answer the API server, with why."""
    with ThreadPoolExecutor(ASKED_AT_ONCE) as pool:
        reasons = pool.map(lambda node: kubectl.why_refused(f"/api/v1/nodes/{node}/proxy/healthz", seconds=5), nodes)
    return {node: reason for node, reason in zip(nodes, reasons) if reason}


def has_signed_certificate() -> bool:
    """Whether this node's kubelet has the cluster sign its serving certificate."""
    return bool(re.search(rf"(?m)^{serving_requests.FIELD}: true", files.read(CONFIGURATION) or ""))


def own_fields() -> Json:
    """The fields that this node has beside the cluster's."""
    texts = (files.read(systemd.UNITS / UNIT), files.read(units.KUBELET_COMMAND_DROP_IN))
    is_read = any(units.KUBELET_FOLDER in (text or "") for text in texts)
    with suppress(ValueError):  # the next run writes it again
        return kubeadm_config.body(json.loads((is_read and files.read(OWN_FIELDS)) or "{}"))
    return {}


def forget_assignments() -> None:
    """Stop the kubelet, and delete its record of the cores and the memory that pods have for themselves."""
    systemd.stop(UNIT)
    for path in _STATE_FILES:
        files.remove(path)


def check(configuration: str, arguments: Iterable[str] | None = None, own: str | None = None) -> None:
    """Fail if the kubelet refuses this configuration file beside these flags, by default those that it runs with.

    `own` is a text to try in place of the node's own fields.

    It has no mode for that. A second one checks its file, and then fails to take its lock, before it touches the node.
    """
    if not commands.find("kubelet"):
        return
    if arguments is None:
        running = processes.named("kubelet")
        arguments = next((running[pid][1:] for pid in running if processes.is_the_hosts_root(pid)), [])
    with files.private(configuration) as path, files.scratch() as folder:
        apart = [f"--config={path}", f"--root-dir={folder}", f"--cert-dir={folder}", f"--lock-file={path}/lock"]
        if own is not None:
            files.write(f"{folder}/own/fields.conf", own, 0o600)
            apart.append(f"--config-dir={folder}/own")
        said = commands.run("kubelet", *arguments, *apart, check=False).stderr
    if complaint := _COMPLAINT.search(said):
        reason = re.sub(r",? path: .*", "", complaint[1]).replace('\\"', '"')  # after that, it prints every field
        raise PortsideError(f"the kubelet refuses its configuration: {reason}.")


def bad_conditions() -> list[str] | None:
    """The names of this node's bad conditions, which `await_healthy` should tolerate after a change."""
    found = _condition_messages()
    return None if found is None else sorted(found)


def await_healthy(tolerated: Iterable[str] | None, trusted: bool, seconds: int = STEADY_SECONDS) -> None:
    """Wait until the kubelet keeps running and reports no bad condition beside the `tolerated`.

    With None, the cluster is not asked. `trusted` says that this configuration has run before.
    """
    pid, first_renewal = systemd.show(UNIT, "MainPID"), _lease_renewal()

    def obstacle() -> str | None:
        if pid == "0" or systemd.show(UNIT, "MainPID") != pid:
            raise PortsideError(f"the kubelet exits with: {recent_errors()}")
        if tolerated is None or trusted:
            return None
        found = _condition_messages()
        if found is None:
            return f"the node cannot reach the cluster. {recent_errors()}"
        new = {name: f"{name}: {message}" for name, message in found.items() if name not in tolerated}
        if set(new) - {"Ready"}:  # each further second may evict a pod
            raise PortsideError(f"the node comes under pressure: {'; '.join(new.values())}")
        return new.get("Ready")

    reason = commands.wait_steady(obstacle, SETTLE_SECONDS, STEADY_SECONDS / 3 if trusted else seconds)
    if not reason and tolerated is not None:
        silent = f"the kubelet does not report. {recent_errors()}"
        reason = commands.wait(lambda: silent if _lease_renewal() in (None, first_renewal) else None, SETTLE_SECONDS)
    if reason:
        raise PortsideError(f"the node is not well after {timeouts.scaled(SETTLE_SECONDS)} s: {reason}")


def recent_errors() -> str:
    """The kubelet's last fatal error, or else the last lines of its log."""
    lines = systemd.journal(UNIT, 100).splitlines()
    fatal = [line for line in lines if re.search(r'"command failed"|Failed to start|^Error: |^F[0-9]{4} ', line)]
    return "\n".join(fatal[-1:] or lines[-3:])


def _condition_messages() -> dict[str, str] | None:
    """This node's bad conditions with their messages, or None where the cluster cannot be asked."""
    node = own_object("node")
    if node is None:
        return None
    conditions = dig(node, "status", "conditions", default=[])
    return {
        each["type"]: each.get("message", "")
        for each in conditions
        if (each["status"] != "True" if each["type"] == "Ready" else each["status"] == "True")
        and re.search("^Ready$|Pressure$", each["type"])
    }


def _lease_renewal() -> str | None:
    renewed: str | None = dig(own_object("lease", "--namespace=kube-node-lease"), "spec", "renewTime")
    return renewed
