"""The configuration of kube-proxy and CoreDNS: a ConfigMap, and a rollout that goes back if a new pod fails."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timezone
from functools import partial

from ..._host.kube.kubectl import SYSTEM, Kubectl
from ..._host.kubeadm import claims, config_maps, kubeadm
from ..._host.node import cni_files
from ..._host.system import commands, timeouts
from ..._model.base import documents, values
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig
from ..._model.kube import readiness
from ..._model.kubeadm import overrides, owned_fields
from ..._model.kubeadm.kubeadm_config import KUBE_PROXY
from .. import transaction
from ..kube import evidence
from ..lifecycle import restored_nodes
from ..plan import Plan
from ..transaction import State, Subject

ROLLOUT_SECONDS, SECONDS_PER_POD = 90, 15
# kube-proxy has no probe, so a pod that is about to crash would count as available.
_STEADY_SECONDS = 5
_STAMP = ("metadata", "annotations", "kubectl.kubernetes.io/restartedAt")


@dataclass(frozen=True)
class AddOn:
    part: str
    title: str
    place: config_maps.Place
    workload: str
    selector: str

    @property
    def subject(self) -> Subject:
        return Subject(self.part, self.title, partial(_activate, self))

    def pods(self, kubectl: Kubectl) -> list[Json]:
        return kubectl.get("pods", SYSTEM, f"--selector=k8s-app={self.selector}")


PROXY = AddOn(
    claims.KUBE_PROXY_PART, "kube-proxy configuration", config_maps.KUBE_PROXY, "daemonset/kube-proxy", "kube-proxy"
)
DNS = AddOn(claims.COREDNS_PART, "Corefile", config_maps.COREDNS, "deployment/coredns", "kube-dns")


def probe_dns_sooner(kubectl: Kubectl) -> None:
    """Have a new cluster's kubelets ask CoreDNS each second whether it is ready, unless the user has changed its probe.

    A pod that misses its first probe would wait 10 s for the next. It still counts as failed only after 30 s.
    """
    probe = "/spec/template/spec/containers/0/readinessProbe"
    patch = [
        {"op": verb, "path": f"{probe}/{name}", "value": value}
        for name, usual, ours in (("periodSeconds", 10, 1), ("failureThreshold", 3, 30))
        for verb, value in (("test", usual), ("replace", ours))
    ]
    kubectl.patch(patch, DNS.workload, SYSTEM, kind="json", check=False)


def generate_kube_proxy(result: Plan, tree: Json, policy: str) -> Json:
    """The kube-proxy configuration that kubeadm makes of these documents. Reports what it rewrites."""
    generated = documents.read(kubeadm.render_add_on(tree, PROXY.place))[0]
    result.report_overrides(
        overrides.between(tree.get(KUBE_PROXY, {}), generated, KUBE_PROXY, "kubeadm rewrites it"), policy
    )
    return generated


def converge_kube_proxy(result: Plan, kubectl: Kubectl, tree: Json, policy: str) -> None:
    wanted = tree.get(KUBE_PROXY, {})
    owned = owned_fields.paths(wanted, claims.load(PROXY.part).get("paths", []))
    text = _current(result, kubectl, PROXY, KUBE_PROXY, bool(wanted), policy) if owned else None
    if text is not None:
        old = documents.read(text)[0]
        new = values.patched(old, owned_fields.edits(owned, generate_kube_proxy(result, tree, policy)))
        before, after = (documents.dump(each) for each in (old, new))
        _plan(result, kubectl, PROXY, before, after, {"paths": owned_fields.paths(wanted)})


def converge_corefile(result: Plan, kubectl: Kubectl, tree: Json, corefile: str, policy: str) -> None:
    """Set the Corefile. An empty one brings kubeadm's back in place of ours, and leaves somebody else's alone."""
    is_concerned = corefile or claims.load(DNS.part)
    text = _current(result, kubectl, DNS, "Corefile", bool(corefile), policy) if is_concerned else None
    if text is not None:
        _plan(
            result, kubectl, DNS, text, corefile or kubeadm.render_add_on(tree, DNS.place), {"corefile": bool(corefile)}
        )


def _current(result: Plan, kubectl: Kubectl, add_on: AddOn, key: str, is_wanted: bool, policy: str) -> str | None:
    text = config_maps.text(kubectl, add_on.place)
    if text is None and is_wanted:
        reason = f"the cluster has no ConfigMap kube-system/{add_on.place.name}"
        result.report_overrides([overrides.entry(key, "its value", None, reason)], policy)
    return text


def _plan(result: Plan, kubectl: Kubectl, add_on: AddOn, old: str, new: str, owned: Json) -> None:
    if new == old:
        transaction.plan_commit(result, add_on.subject, {"claims": owned})
        return
    result.change(f"update the {add_on.title}", None, old, new)
    config_maps.require_writable(kubectl, add_on.place, new)
    before: State = {"content": old, "claims": claims.load(add_on.part)}
    after: State = {"content": new, "claims": owned}
    # CoreDNS waits for a pod network, and then starts with whatever the ConfigMap holds.
    if any(pod["status"]["phase"] != "Pending" for pod in add_on.pods(kubectl)):
        # In a restore, the pods that count as running get their nodes and their network only later in the run.
        nodes = kubectl.get("nodes")
        can_roll_out = not any(map(restored_nodes.is_awaited, nodes)) and (add_on == PROXY or bool(cni_files.paths()))
        if add_on == PROXY and can_roll_out:
            readiness.check_reporting(nodes, "kube-proxy")
        workload = kubectl.get(add_on.workload, SYSTEM)[0]
        before["stamp"] = dig(workload, "spec", "template", *_STAMP)
        before["wait"] = can_roll_out and not readiness.pending(workload)
        after.update({"stamp": datetime.now(timezone.utc).isoformat(), "wait": can_roll_out})
    transaction.plan(result, add_on.subject, before, after)


def _activate(add_on: AddOn, wanted: State, trusted: bool) -> None:
    """Write the ConfigMap and roll the pods.

    With its old stamp back, a workload keeps the pods that were not replaced.
    """
    kubectl = Kubectl()
    config_maps.write(kubectl, add_on.place, wanted["content"])
    if "stamp" not in wanted:
        return
    patch = {"spec": {"minReadySeconds": _STEADY_SECONDS, "template": values.nest(_STAMP, wanted["stamp"])}}
    kubectl.patch(patch, add_on.workload, SYSTEM)

    def new_pods() -> list[Json]:
        return [pod for pod in add_on.pods(kubectl) if dig(pod, *_STAMP) == wanted["stamp"]]

    def obstacle() -> str | None:
        if not trusted and (pod := next(filter(_has_crashed, new_pods()), None)):
            raise PortsideError(f"{pod['metadata']['name']} exits with: {_crash_log(kubectl, pod)}")
        return readiness.pending(kubectl.get(add_on.workload, SYSTEM)[0])

    seconds = ROLLOUT_SECONDS + SECONDS_PER_POD * len(add_on.pods(kubectl))
    if wanted["wait"] and (reason := commands.wait(obstacle, seconds, interval=1)):
        details = evidence.about(kubectl, kubectl.get(add_on.workload, SYSTEM))
        raise PortsideError(f"{add_on.workload} is not ready after {timeouts.scaled(seconds)} s: {reason}", *details)


def _has_crashed(pod: Json) -> bool:
    statuses = dig(pod, "status", "containerStatuses", default=[])
    return any(status["restartCount"] or dig(status, "state", "terminated") for status in statuses)


def _crash_log(kubectl: Kubectl, pod: Json) -> str:
    """The last lines of a crashed pod's log. It waits, as between two starts neither container's log may be there."""
    log = partial(evidence.log, kubectl, pod["metadata"]["name"], SYSTEM, "--tail=3")
    said: list[str] = []

    def obstacle() -> str | None:
        said.extend(filter(None, (log("--previous"), log())))
        return None if said else "nothing in its log"

    return commands.wait(obstacle, 15, interval=1) or said[0]
