"""Give etcd room: raise a member's quota or defragment all members, and end the alarm that stops writes."""

from __future__ import annotations

from functools import partial

from ..._host.control_plane import etcd, static_pods
from ..._host.kube.kubectl import Kubectl
from ..._model.base.errors import SITE, PortsideError, command
from ..._model.control_plane import etcd_space
from ..._model.control_plane.components import CONTROLLER_MANAGER, ETCD, SCHEDULER
from ..._model.control_plane.static_pod import Request
from .. import transaction
from ..plan import Options, Plan
from . import pod_change


def plan(options: Options) -> Plan:
    if not etcd.is_local():
        raise PortsideError("this host runs no etcd. Run this on a control plane, or maintain an external etcd there.")
    result = Plan(returns={"overrides": []})

    def planner(inner: Plan) -> None:
        if options["quota"] is not None:
            _plan_quota(inner, options["quota"])
        if options["defragment"]:
            plan_defragmenting(inner)
        if options["end_alarm"] and etcd_space.is_full(etcd.members()):
            inner.change(f"end etcd's alarm {etcd_space.FULL}", _end_alarm)

    transaction.after_recovery(result, [pod_change.SUBJECTS[ETCD]], planner)
    return result


def plan_defragmenting(result: Plan) -> None:
    """Defragment one member at a time, and only while all are healthy, as it serves nobody meanwhile."""
    etcd.require_health()
    for member in etcd.members():
        summary = f"compact and defragment the etcd member {member['name']} ({etcd_space.mebibytes(member['size'])})"
        result.then(etcd.require_health)
        result.change(summary, partial(etcd.defragment, member["url"]))
    result.then(etcd.require_health)


def _plan_quota(result: Plan, quota: str) -> None:
    """Change the quota in etcd's manifest only.

    A full etcd cannot store the flag in kubeadm's ConfigMap. kubeadm_init does that once the alarm has ended.
    """
    request = Request({etcd_space.QUOTA_FLAG: [quota]}) if quota else Request({}, {etcd_space.QUOTA_FLAG})
    pod_change.converge(result, Kubectl(), pod_change.Change(ETCD, request, is_stored=False))


def _end_alarm() -> None:
    etcd.require_health()
    for member in etcd.members():
        if not etcd_space.has_room(member["size"], quota := etcd.quota(member["url"])):
            raise PortsideError(
                f"etcd is still full. {etcd_space.usage(member, quota)} Delete objects and run "
                f"{command('defragment')}, or {etcd_space.quota_advice(member['size'])} and run {SITE}."
            )
    etcd.end_space_alarms()
    for waiting in (CONTROLLER_MANAGER, SCHEDULER):  # they exit when they cannot renew their lease
        static_pods.end_back_off(waiting)
