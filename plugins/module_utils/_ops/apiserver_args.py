"""Change the flags of a running API server: in its manifest, its process and kubeadm's ConfigMap."""

from __future__ import annotations

import json
from functools import partial

from .._host import apiserver, commands, files, kubeadm, state
from .._host.kubectl import Kubectl
from .._model import apiserver_pod, documents, flags, kubeadm_config, ports, values
from .._model.apiserver_pod import Request
from .._model.errors import PortsideError, redact
from .._model.kubeadm_config import CLUSTER, INIT
from .._model.values import Json, option
from .plan import Options, Plan

DOWN_SECONDS = 90


def plan(options: Options) -> Plan:
    volumes = option(options, "volumes", apiserver_pod.volumes) or []
    if options["state"] == "absent":
        if options["exclusive"]:
            raise PortsideError(
                "exclusive has no meaning with state: absent. Use state: present with what should stay."
            )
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
    if kubeadm.APISERVER_MANIFEST.exists():
        converge(result, kubectl, request)
    else:
        result.later(
            "change the API server", "there is none on this host", partial(converge, kubectl=kubectl, request=request)
        )
    return result


def require_server(kubectl: Kubectl) -> None:
    if reason := commands.wait(kubectl.why_not_ready, DOWN_SECONDS, interval=1):
        raise PortsideError(
            f"this host is a control plane, but its API server is not ready after {DOWN_SECONDS} s: {reason}\n"
            f"{apiserver.last_words()}\nNothing was changed. See `journalctl -u kubelet`."
        )


def converge(result: Plan, kubectl: Kubectl, request: Request) -> None:
    manifest = files.read(kubeadm.APISERVER_MANIFEST)
    if manifest is None:
        raise PortsideError(f"{kubeadm.APISERVER_MANIFEST} is missing. Run this on a kubeadm control plane.")
    if strays := apiserver.stray_manifests():
        raise PortsideError(
            f"{strays[0]} defines the API server too, and the kubelet reads it. Move it out of that folder."
        )
    if unfinished := state.load(state.APISERVER_CHANGE):
        result.change(
            "undo an interrupted change of the API server", partial(_restore, kubectl, unfinished["manifest"])
        )
        again = partial(converge, kubectl=kubectl, request=request)
        result.later("change the API server", "an interrupted change must be undone first", again)
        return

    require_server(kubectl)
    pod = documents.read(manifest)[0]
    configuration = kubeadm.cluster_configuration(kubectl)
    new_configuration = apiserver_pod.configured(configuration, request)
    generated = _generate(new_configuration, pod)
    new_pod = apiserver_pod.changed(pod, generated, request)
    new_flags = apiserver_pod.flags_of(new_pod)

    by_hand = apiserver_pod.differing(new_flags, apiserver_pod.flags_of(generated))
    result.result.update(args=new_flags, unmanaged=by_hand, restarted=False)
    if by_hand:
        result.warnings.append(
            f"The API server's manifest and kubeadm-config disagree on {', '.join(by_hand)}. The manifest's are kept, "
            "but an upgrade would drop them. Add them to apiserver_args, or make that exclusive."
        )
    if new_pod != pod or not apiserver.running_with(pod):
        _check(kubectl, apiserver_pod.flags_of(pod), new_flags)
        result.result["restarted"] = True
        after = documents.dump(new_pod)
        result.change(
            f"restart the API server with {kubeadm.APISERVER_MANIFEST}",
            partial(_restart, kubectl, manifest, after),
            redact(documents.dump(pod)),
            redact(after),
        )
    if new_configuration != configuration:
        old, new = (
            kubeadm_config.render({CLUSTER: each}, documents.dump) for each in (configuration, new_configuration)
        )
        result.change(
            "update ConfigMap kube-system/kubeadm-config", partial(_upload, kubectl, new), redact(old), redact(new)
        )
    result.then(partial(state.forget, state.APISERVER_CHANGE))


def _generate(configuration: Json, pod: Json) -> Json:
    """Without this node's address and port, kubeadm would guess them."""
    own = apiserver_pod.flags_of(pod)
    local = {"advertiseAddress": own["advertise-address"][-1], "bindPort": int(own["secure-port"][-1])}
    return kubeadm.render_apiserver({CLUSTER: configuration, INIT: {"localAPIEndpoint": local}})


def _check(kubectl: Kubectl, old: flags.Flags, new: flags.Flags) -> None:
    apiserver.check_flags(new)
    if old.get(flags.NODE_PORT_RANGE) != new.get(flags.NODE_PORT_RANGE):
        wanted = new.get(flags.NODE_PORT_RANGE, [ports.DEFAULT_RANGE])[-1]
        if held := ports.outside(wanted, kubectl.get("services", "--all-namespaces")):
            raise PortsideError(
                f"node_port_range: {wanted} leaves out ports in use by {', '.join(held)}. Move them first."
            )


def _restart(kubectl: Kubectl, old_manifest: str, new_manifest: str) -> None:
    state.save(state.APISERVER_CHANGE, {"manifest": old_manifest})
    try:
        apiserver.replace(kubectl, new_manifest)
    except PortsideError as error:
        try:
            _restore(kubectl, old_manifest)
        except PortsideError as second:
            raise PortsideError(f"The new API server failed: {error}\nWith the old manifest back, {second}") from None
        raise PortsideError(f"The change was rolled back, as the new API server failed: {error}") from None


def _restore(kubectl: Kubectl, manifest: str) -> None:
    apiserver.replace(kubectl, manifest, trusted=True)
    state.forget(state.APISERVER_CHANGE)


def _upload(kubectl: Kubectl, text: str) -> None:
    patch = json.dumps({"data": {CLUSTER: text}})
    kubectl.run(
        "patch", "configmap", "kubeadm-config", "--namespace=kube-system", "--patch-file=/dev/stdin", stdin=patch
    )


def _names(value: object) -> set[str]:
    return {flags.flag_name(name) for name in (value if isinstance(value, dict) else values.words(value))}
