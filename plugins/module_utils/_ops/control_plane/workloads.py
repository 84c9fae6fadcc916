"""Whether workloads may run on this control plane, which kubeadm's taint decides."""

from __future__ import annotations

from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import kubeadm
from ..._host.system import state
from ..._model.base.values import dig
from ..._model.kubeadm.kubeadm_config import CONTROL_PLANE_TAINT, INIT
from .. import transaction
from ..plan import Plan


def converge(result: Plan, kubectl: Kubectl, schedulable: bool | None) -> None:
    """Remove the taint or put it back, unless the node was built with a list of taints of the user's."""
    if schedulable is None or f"{INIT}.nodeRegistration.taints" in (state.load(state.INIT) or {}).get("fixed", {}):
        return
    if schedulable != _is_schedulable(kubectl):
        name = kubeadm.node_name()
        result.change(f"let workloads run on {name}" if schedulable else f"keep new workloads off {name}")
        transaction.plan(result, SUBJECT, {"is_schedulable": not schedulable}, {"is_schedulable": schedulable})


def _is_schedulable(kubectl: Kubectl) -> bool:
    nodes = kubectl.get("node", kubeadm.node_name())
    return all(CONTROL_PLANE_TAINT not in dig(node, "spec", "taints", default=[]) for node in nodes)


def _activate(wanted: transaction.State, trusted: bool) -> None:
    if wanted["is_schedulable"] != _is_schedulable(kubectl := Kubectl()):
        taint = "{key}:{effect}".format(**CONTROL_PLANE_TAINT)
        kubectl.run("taint", "node", kubeadm.node_name(), f"{taint}-" if wanted["is_schedulable"] else taint)


SUBJECT = transaction.Subject("taint", "control plane's taint", _activate)
