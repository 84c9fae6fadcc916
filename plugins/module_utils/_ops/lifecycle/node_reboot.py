"""What comes before a node's reboot, and the wait until it is well again."""

from __future__ import annotations

import time
from functools import partial

from ..._host.control_plane import etcd, keepalived
from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import kubeadm
from ..._host.node import cni_files, kubelet
from ..._host.system import commands, systemd
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig
from ..._model.control_plane import floating
from ..._model.kube import objects, readiness
from ..plan import Options, Plan

_READY_SECONDS = 600


def plan(options: Options) -> Plan:
    if not kubeadm.is_member():
        raise PortsideError("this host is in no cluster.")
    result = Plan()
    if options["stage"] == "check":
        etcd.require_health(but=kubeadm.node_name())
        result.returns["pods"] = [name for name, pod in _staying_pods().items() if readiness.is_ready(pod)]
    elif options["stage"] == "leave":
        result.returns["since"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        etcd.require_health(but=kubeadm.node_name())
        if keepalived.has_floating_address():
            result.change("hand the floating address over", keepalived.stop)
    elif options["stage"] == "stay":
        if keepalived.has_floating_address() and not systemd.is_active(floating.API.unit):
            result.change(f"start {floating.API.unit}", partial(systemd.restart, floating.API.unit))
    else:
        result.then(partial(_await_return, options["since"], options["pods"]))
    return result


def _staying_pods() -> dict[str, Json]:
    """This node's static pods and those of DaemonSets, by the object that owns each."""
    selector = f"--field-selector=spec.nodeName={kubeadm.node_name()}"
    found = {}
    for pod in kubelet.own_kubectl().try_get("pods", "--all-namespaces", selector, "--request-timeout=10s"):
        for owner in dig(pod, "metadata", "ownerReferences", default=[]):
            if owner["kind"] == "DaemonSet":
                found[f"DaemonSet {pod['metadata']['namespace']}/{owner['name']}"] = pod
            elif owner["kind"] == "Node":
                found[objects.label(pod)] = pod
    return found


def _await_return(since: str, pods: list[str]) -> None:
    """Wait for the node, and for the pods that were ready on it. Until they report, the API has their old status."""

    def obstacle() -> str | None:
        if not systemd.is_active(kubelet.UNIT):
            return f"its kubelet does not run: {kubelet.recent_errors()}"
        if kubeadm.has_apiserver() and (reason := Kubectl().why_not_ready(kubeadm.local_server())):
            return f"its API server is not ready: {reason}"
        node = kubelet.own_object("node") or {}
        if readiness.condition(node, "Ready").get("lastHeartbeatTime", "") <= since:
            return f"its kubelet has not reported. {kubelet.recent_errors()}"
        if cni_files.paths() and (reason := readiness.pending(node)):
            return reason
        now = _staying_pods()
        return ", ".join(f"{name} is not ready" for name in pods if not _has_started(now.get(name, {}), since))

    commands.wait_or_fail(obstacle, _READY_SECONDS, "the node is not well", interval=2)
    etcd.require_health()


def _has_started(pod: Json, since: str) -> bool:
    starts = [
        dig(each, "state", "running", "startedAt", default="")
        for each in dig(pod, "status", "containerStatuses", default=[])
    ]
    return bool(starts) and min(starts) > since and readiness.is_ready(pod)
