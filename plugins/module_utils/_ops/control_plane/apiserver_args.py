"""Change the flags and the proxy of a running API server: in its manifest, its process and kubeadm's ConfigMap."""

from __future__ import annotations

from functools import partial

from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import kubeadm
from ..._model.base import values
from ..._model.base.errors import PortsideError, refuse
from ..._model.base.values import option
from ..._model.control_plane import flag_rules, flags, pod_files
from ..._model.control_plane.components import APISERVER
from ..._model.control_plane.static_pod import Request
from ..._model.kubeadm import contradictions, intent
from ..._model.proxy import proxy
from .. import transaction
from ..plan import Options, Plan
from ..ports import port_range
from . import control_plane, encrypt_secrets, pod_change, pod_proxy
from .pod_change import Change


def plan(options: Options) -> Plan:
    volumes = option(options, "volumes", pod_files.volumes) or []
    if options["state"] == "absent":
        asked_ports = intent.NodePortRequest(reserved=None if options["node_port_reserved"] is None else [])
        if options["exclusive"]:
            raise PortsideError(
                "exclusive has no meaning with state: absent. Use state: present with what should stay."
            )
        if proxy.are_given(options):
            raise PortsideError("proxy options have no meaning with state: absent. use_proxy: false removes the proxy.")
        names = option(options, "args", _names) or set()
        if options["node_port_range"] is not None:
            names.add(flags.NODE_PORT_RANGE)
        request = Request({}, names, remove_volumes={volume["name"] for volume in volumes})
    else:
        given = option(options, "args", intent.flags_for(APISERVER)) or {}
        refuse(contradictions.problems({APISERVER: given}, {}))
        asked_ports = intent.node_port_request(options)
        wanted = flags.with_range(given, asked_ports.allowed)
        request = Request(wanted, exclusive=options["exclusive"], volumes=volumes)
    result = Plan(returns={"overrides": []}, warnings=flag_rules.warnings(APISERVER, request.flags))
    change = Change(
        APISERVER,
        request,
        proxy=pod_proxy.choose_for_apiserver(result, options) if proxy.are_given(options) else None,
        allow_irreversible=options["allow_irreversible"],
        on_override=options["on_override"],
    )
    planner = partial(_converge, change=change, asked_ports=asked_ports)
    if not kubeadm.has_apiserver():
        result.later("change the API server", "there is none on this host", planner)
    else:
        transaction.after_recovery(result, control_plane.SUBJECTS, planner)
    result.then(pod_proxy.remove_unused_ca_files)
    return result


def _converge(result: Plan, change: Change, asked_ports: intent.NodePortRequest) -> None:
    kubectl = Kubectl()
    pod_change.require_server(kubectl)
    server = partial(encrypt_secrets.converge, result, kubectl, change, kubeadm.cluster_configuration(kubectl), None)
    port_range.converge(result, kubectl, asked_ports, change.request, server)


def _names(value: object) -> set[str]:
    return {flags.flag_name(name) for name in (value if isinstance(value, dict) else values.words(value))}
