"""Whether a control-plane pod does its work, beyond having a process.

An API server's duties are to let nodes join, to accept the kubelets, and to reach them for `kubectl logs`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..._model.base import addresses
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig
from ..._model.control_plane.components import APISERVER, CONTROLLER_MANAGER, ETCD, SCHEDULER, Component
from ..._model.control_plane.static_pod import container_of, flags_of
from ..kube.kubectl import Kubectl
from ..kubeadm import kubeadm
from ..node import kubelet
from ..proxy import web

LOGS = "logs"
_CLUSTER_INFO = "/api/v1/namespaces/kube-public/configmaps/cluster-info"


def server_url(apiserver: Json) -> str:
    """The URL of this API server itself. The cluster's endpoint may lead to another."""
    own = flags_of(apiserver)
    return "https://" + addresses.join_host_port(own["advertise-address"][-1], int(own["secure-port"][-1]))


def why_not_ready(component: Component, pod: Json) -> str | None:
    if reason := _why_probes_fail(pod):
        return reason
    if component == APISERVER:
        return Kubectl().why_not_ready(server_url(pod))
    return Kubectl().why_not_ready() if component == ETCD else None


def working_duties(component: Component, pod: Json) -> list[str]:
    """The names of the duties that work now, and so must work after a change."""
    return [name for name in _DUTIES if not why_duties_fail([name], pod)] if component == APISERVER else []


def why_duties_fail(duties: Iterable[str], pod: Json) -> str | None:
    """Why the first of these duties fails, or None if all work."""
    return next(filter(None, (_DUTIES[name](server_url(pod)) for name in duties)), None)


def lease_renewal(component: Component, pod: Json) -> str | None:
    """When the component's lease was last renewed. None for one that elects no leader.

    Most of such a component starts only once it leads, and some flags are read only then.
    """
    own = flags_of(pod)
    if component not in (CONTROLLER_MANAGER, SCHEDULER) or own.get("leader-elect", [""])[-1].lower() == "false":
        return None
    name = own.get("leader-elect-resource-name", [component.program])[-1]
    namespace = own.get("leader-elect-resource-namespace", ["kube-system"])[-1]
    query = ("get", "lease", name, f"--namespace={namespace}", "--output=jsonpath={.spec.renewTime}")
    return Kubectl().run(*query, "--request-timeout=3s", check=False).stdout


def _why_probes_fail(pod: Json) -> str | None:
    """Send the pod's liveness and readiness probes, as the kubelet does."""
    container = container_of(pod)
    named = {entry.get("name"): entry["containerPort"] for entry in container.get("ports") or []}
    for probe in filter(None, (dig(container, kind, "httpGet") for kind in ("livenessProbe", "readinessProbe"))):
        site = addresses.join_host_port(probe.get("host", "127.0.0.1"), named.get(probe["port"], probe["port"]))
        if reason := _why_not_ok(f"{probe.get('scheme', 'http').lower()}://{site}", probe["path"]):
            return f"the kubelet's probe fails: {reason}"
    return None


def _why_not_ok(server: str, path: str) -> str | None:
    try:
        status = web.status(server + path)
    except PortsideError as error:
        return str(error)
    return None if status == 200 else f"{path} answers {status}"


def _why_no_joins(server: str) -> str | None:
    reason = _why_not_ok(server, _CLUSTER_INFO)
    return reason and f"no node could join, as that needs an anonymous request and {reason}"


def _why_no_kubelets(server: str) -> str | None:
    reason = kubelet.own_kubectl().why_refused(f"/api/v1/nodes/{kubeadm.node_name()}", server)
    return reason and f"this node's kubelet is turned away: {reason}"


def _why_no_logs(server: str) -> str | None:
    reason = Kubectl().why_refused(f"/api/v1/nodes/{kubeadm.node_name()}/proxy/healthz", server)
    return reason and f"it cannot reach this node's kubelet, as `kubectl logs` must: {reason}"


_DUTIES: dict[str, Callable[[str], str | None]] = {
    "joins": _why_no_joins,
    "kubelets": _why_no_kubelets,
    LOGS: _why_no_logs,
}
