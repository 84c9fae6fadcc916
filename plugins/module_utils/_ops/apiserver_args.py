"""Change the flags and the proxy of a running API server: in its manifest, its process and kubeadm's ConfigMap."""

from __future__ import annotations

import json
from functools import partial

from .._host import commands, kubeadm, static_pods
from .._host.kubectl import Kubectl
from .._model import documents, flags, kubeadm_config, ports, proxy, static_pod, values
from .._model.components import APISERVER
from .._model.errors import PortsideError, redact
from .._model.kubeadm_config import CLUSTER, INIT
from .._model.proxy import ProxySettings
from .._model.static_pod import Request
from .._model.values import Json, option
from . import pod_change, pod_proxy
from .plan import Options, Plan

DOWN_SECONDS = 90


def plan(options: Options) -> Plan:
    volumes = option(options, "volumes", static_pod.volumes) or []
    if options["state"] == "absent":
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
        given = option(options, "args", flags.normalise) or {}
        wanted = flags.with_range(given, option(options, "node_port_range", ports.port_range))
        request = Request(wanted, exclusive=options["exclusive"], volumes=volumes)
    result = Plan()
    kubectl = Kubectl()
    settings = pod_proxy.choose_for_apiserver(result, options) if proxy.are_given(options) else None
    planner = partial(converge, kubectl=kubectl, request=request, settings=settings)
    if kubeadm.APISERVER_MANIFEST.exists():
        planner(result)
    else:
        result.later("change the API server", "there is none on this host", planner)
    result.then(pod_proxy.remove_unused_ca_files)
    return result


def require_server(kubectl: Kubectl) -> None:
    if reason := commands.wait(kubectl.why_not_ready, DOWN_SECONDS, interval=1):
        raise PortsideError(
            f"this host is a control plane, but its API server is not ready after {DOWN_SECONDS} s: {reason}\n"
            f"{static_pods.last_words(APISERVER)}\nNothing was changed. See `journalctl -u kubelet`."
        )


def converge(result: Plan, kubectl: Kubectl, request: Request, settings: ProxySettings | None = None) -> None:
    """With no settings, the server's proxy is left alone."""
    again = partial(converge, kubectl=kubectl, request=request, settings=settings)
    manifest = pod_change.begin(result, kubectl, APISERVER, again)
    if manifest is None:
        return

    require_server(kubectl)
    pod = documents.read(manifest)[0]
    configuration = kubeadm.cluster_configuration(kubectl)
    new_configuration = static_pod.configured(configuration, request)
    generated = _generate(new_configuration, pod)
    new_pod = static_pod.changed(pod, generated, request)
    if settings is not None:
        new_pod = pod_proxy.applied(result, APISERVER, new_pod, pod_proxy.completed(kubectl, settings), configuration)
    new_flags = static_pod.flags_of(new_pod)

    by_hand = static_pod.differing(new_flags, static_pod.flags_of(generated))
    result.result.update(args=new_flags, unmanaged=by_hand, restarted=False)
    if by_hand:
        result.warnings.append(
            f"The API server's manifest and kubeadm-config disagree on {', '.join(by_hand)}. The manifest's are kept, "
            "but an upgrade would drop them. Add them to apiserver_args, or make that exclusive."
        )
    if new_pod != pod or not static_pods.running_with(APISERVER, pod):
        _check(kubectl, static_pod.flags_of(pod), new_flags)
        result.result["restarted"] = True
        pod_change.restart(result, kubectl, APISERVER, manifest, new_pod)
    if new_configuration != configuration:
        old, new = (
            kubeadm_config.render({CLUSTER: each}, documents.dump) for each in (configuration, new_configuration)
        )
        result.change(
            "update ConfigMap kube-system/kubeadm-config", partial(_upload, kubectl, new), redact(old), redact(new)
        )
    pod_change.finish(result, APISERVER)


def _generate(configuration: Json, pod: Json) -> Json:
    """Without this node's address and port, kubeadm would guess them."""
    own = static_pod.flags_of(pod)
    local = {"advertiseAddress": own["advertise-address"][-1], "bindPort": int(own["secure-port"][-1])}
    return kubeadm.render_pod(APISERVER, {CLUSTER: configuration, INIT: {"localAPIEndpoint": local}})


def _check(kubectl: Kubectl, old: flags.Flags, new: flags.Flags) -> None:
    static_pods.check_flags(APISERVER, new)
    if old.get(flags.NODE_PORT_RANGE) != new.get(flags.NODE_PORT_RANGE):
        wanted = new.get(flags.NODE_PORT_RANGE, [ports.DEFAULT_RANGE])[-1]
        if held := ports.outside(wanted, kubectl.get("services", "--all-namespaces")):
            raise PortsideError(
                f"node_port_range: {wanted} leaves out ports in use by {', '.join(held)}. Move them first."
            )


def _upload(kubectl: Kubectl, text: str) -> None:
    patch = json.dumps({"data": {CLUSTER: text}})
    kubectl.run(
        "patch", "configmap", "kubeadm-config", "--namespace=kube-system", "--patch-file=/dev/stdin", stdin=patch
    )


def _names(value: object) -> set[str]:
    return {flags.flag_name(name) for name in (value if isinstance(value, dict) else values.words(value))}
