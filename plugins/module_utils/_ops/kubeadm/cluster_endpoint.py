"""Move a running cluster to another API endpoint. The old one works throughout, so no step needs undoing."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path

from ..._host.kube.kubectl import SYSTEM, Kubectl
from ..._host.kubeadm import config_maps, kubeadm
from ..._host.node import kubelet, this_node
from ..._host.system import commands, files, network, state, systemd
from ..._model.base import addresses
from ..._model.base.errors import PortsideError
from ..._model.base.values import dig, nest, required
from ..._model.kube import objects, readiness
from ..._model.kubeadm.kubeadm_config import fixed_path
from .. import transaction
from ..kube import waiting
from ..plan import Options, Plan
from . import cert_sans

_ANSWER_SECONDS = 90
_SERVER = re.compile(r"(?<=server: https://)\S+")
_STAMP = ("spec", "template", "metadata", "annotations", "portside.k8s/endpoint")
_PUBLISHED = (("kube-public", "cluster-info", "kubeconfig"), ("kube-system", "kube-proxy", "kubeconfig.conf"))


def plan(options: Options) -> Plan:
    endpoint, role, result = required(options, "endpoint", addresses.endpoint), this_node.role(), Plan()
    if role == "worker":
        _plan_kubelet(result, endpoint)
    elif role != "control_plane":
        raise PortsideError("this host is in no cluster. A new one gets its endpoint from kubeadm_init.")
    else:
        transaction.after_recovery(result, [cert_sans.SUBJECT], partial(_plan_control_plane, endpoint=endpoint))
    return result


def _plan_control_plane(result: Plan, endpoint: str) -> None:
    kubectl = Kubectl()
    configuration = kubeadm.cluster_configuration(kubectl)
    cert_sans.converge(result, configuration, {"endpoint": {addresses.split_host_port(endpoint)[0]: True}})
    result.not_checked.append(f"whether {endpoint} leads to this cluster")
    result.then(partial(_require_answer, kubectl, endpoint))
    if configuration.get("controlPlaneEndpoint") != endpoint:
        edit = partial(config_maps.edit, kubectl, config_maps.CLUSTER, [(("controlPlaneEndpoint",), endpoint)])
        result.change(f"store the endpoint {endpoint} in kubeadm-config", edit)
    for namespace, name, key in _PUBLISHED:
        for found in kubectl.get("configmap", name, f"--namespace={namespace}"):
            if (text := _SERVER.sub(endpoint, found["data"][key])) != found["data"][key]:
                write = partial(kubectl.patch, {"data": {key: text}}, "configmap", name, f"--namespace={namespace}")
                result.change(f"point {objects.label(found)} at {endpoint}", write)
    for daemon in kubectl.get("daemonset", "kube-proxy", SYSTEM):
        if dig(daemon, *_STAMP) != endpoint:
            readiness.check_reporting(kubectl.get("nodes"), "kube-proxy")
            restart = partial(kubectl.patch, nest(_STAMP, endpoint), "daemonset", "kube-proxy", SYSTEM)
            result.change("restart kube-proxy", restart)
        result.then(partial(waiting.until_ready, kubectl, [objects.reference(daemon)], 600, is_add_on=True))
    for name in ("admin.conf", "super-admin.conf"):
        _plan_kubeconfig(result, kubeadm.FOLDER / name, endpoint)
    _plan_kubelet(result, endpoint)
    record, path = state.load(state.INIT), fixed_path("control_plane_endpoint")
    if record and record["fixed"].get(path) != endpoint:
        result.change(
            "remember the endpoint",
            partial(state.save, state.INIT, {**record, "fixed": {**record["fixed"], path: endpoint}}),
        )


def _plan_kubelet(result: Plan, endpoint: str) -> None:
    """Point the kubelet at the endpoint, unless it asks the API server on its own host."""
    server = _SERVER.findall(files.read(kubeadm.KUBELET_KUBECONFIG) or "")[0]
    own = {each.address for family in (4, 6) for each in network.interfaces(family)}
    if server != endpoint and addresses.split_host_port(server)[0] not in own:
        result.then(partial(_require_answer, kubelet.own_kubectl(), endpoint))
        _plan_kubeconfig(result, kubeadm.KUBELET_KUBECONFIG, endpoint)
        result.change(f"restart {kubelet.UNIT}", partial(systemd.restart, kubelet.UNIT))


def _plan_kubeconfig(result: Plan, path: Path, endpoint: str) -> None:
    old = files.read(path) or ""
    if (new := _SERVER.sub(endpoint, old)) != old:
        result.change(f"point {path} at {endpoint}", partial(files.write, path, new, 0o600))


def _require_answer(kubectl: Kubectl, endpoint: str) -> None:
    if reason := commands.wait(partial(kubectl.why_not_ready, f"https://{endpoint}"), _ANSWER_SECONDS, 1):
        raise PortsideError(
            f"endpoint: {endpoint} does not lead to this cluster's API server: {reason}\n"
            "This node keeps the old endpoint. Point the load balancer at port 6443 of the control planes, in TCP mode."
        )
