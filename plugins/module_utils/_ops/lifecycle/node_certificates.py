"""Report a node's certificates, and renew them, with no help from a cluster that they may have stopped."""

from __future__ import annotations

import base64
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..._host.control_plane import etcd, static_pods
from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import kubeadm
from ..._host.lifecycle import expiry
from ..._host.node import kubelet
from ..._host.system import commands, files, state, systemd
from ..._model.base import documents
from ..._model.base.errors import BACKUP, PortsideError
from ..._model.base.values import Json, dig, option
from ..._model.control_plane import components, static_pod
from ..._model.health import health
from ..._model.kubeadm import kubeadm_config
from ..._model.kubeadm.kubeadm_config import CLUSTER
from ..._model.proxy import certificates
from ..control_plane import pod_change
from ..health import cluster_facts
from ..plan import Options, Plan

_CAS = ("ca", "etcd-ca", "front-proxy-ca")
_KUBELET = "kubelet.conf"
# A second run within this time finishes the first, and renews nothing again.
_FRESH_SECONDS = 24 * 3600


def plan(options: Options) -> Plan:
    if not kubeadm.is_member():
        raise PortsideError("this host is in no cluster, so it has no certificates.")
    result = Plan()
    _describe(result)
    found = {each["name"]: each for each in result.returns["certificates"]}
    stage, is_control_plane = options["stage"], kubeadm.has_apiserver()
    if stage == "renew" and is_control_plane:
        _plan_renewal(result, found)
    elif stage == "restart" and is_control_plane:
        _plan_restarts(result)
    elif stage == "rejoin" and result.returns["kubelet_expired"]:
        result.change(
            "have the cluster certify the kubelet again",
            partial(_bootstrap, option(options, "token", kubeadm_config.token)),
        )
    elif stage == "serving" and kubelet.has_signed_certificate():
        _plan_serving(result, found)
    result.then(partial(_describe, result))
    return result


def _describe(result: Plan) -> None:
    found = cluster_facts.certificates()
    result.returns.update(
        certificates=found,
        report=[
            f"{each['name']}: {'EXPIRED' if each['days_left'] < 0 else 'expires'} at {each['expires']}"
            for each in found
        ],
        kubelet_expired=any(each["name"] == _KUBELET and each["days_left"] < 0 for each in found),
    )


def _plan_renewal(result: Plan, found: dict[str, Json]) -> None:
    for name in (name for name in _CAS if name in found):
        if found[name]["days_left"] < 0:
            raise PortsideError(
                f"the CA {found[name]['path']} has expired, and kubeadm renews no CA. "
                f"Keep the data with {BACKUP}, and build a new cluster on other hosts."
            )
        if found[name]["days_left"] < 365:
            result.warnings.append(f"The CA {name} expires at {found[name]['expires']}, and nothing here renews a CA.")
    if not kubeadm.has_ca_key():
        raise PortsideError("the CA's key is not on this host. Have your CA issue the certificates.")
    leaves = [each for name, each in found.items() if name not in (*_CAS, _KUBELET, expiry.KUBELET_SERVING)]
    if not _is_fresh(state.RENEWAL) or any(map(health.is_due, leaves)):
        result.change("renew the control plane's certificates and kubeconfigs", _renew)
        result.not_checked.append(
            "the restarts of the API server, the controller manager and the scheduler that follow"
        )
    if result.returns["kubelet_expired"]:
        result.change("issue the kubelet's certificate again", _issue_for_kubelet)


def _is_fresh(record: str) -> bool:
    return bool(0 <= time.time() - dig(state.load(record), "time", default=0) < _FRESH_SECONDS)


def _plan_serving(result: Plan, found: dict[str, Json]) -> None:
    """Restart the kubelet without its serving certificate.

    It then asks for a new one, which kubelet_certificates approves.
    """

    def ask_again() -> None:
        files.remove(kubelet.SERVING_CERTIFICATE)
        systemd.restart(kubelet.UNIT)
        state.save(state.KUBELET_RENEWAL, {"time": time.time()})

    current = found.get(expiry.KUBELET_SERVING)
    if not _is_fresh(state.KUBELET_RENEWAL) or not current or current["days_left"] < 0:
        result.change(f"restart {kubelet.UNIT}, so that it asks for a new serving certificate", ask_again)


def _tree() -> Json:
    """kubeadm's documents: from the cluster, or if that is down, from what we built it with."""
    kubectl = Kubectl()
    with suppress(PortsideError):  # the ConfigMap may be missing
        if not kubectl.why_not_ready():
            return kubeadm.local_tree(kubeadm.cluster_configuration(kubectl))
    fixed = dig(state.load(state.INIT), "fixed", default={})
    names = ("certificateValidityPeriod", "encryptionAlgorithm", "controlPlaneEndpoint")
    known = {name: fixed[f"{CLUSTER}.{name}"] for name in names if f"{CLUSTER}.{name}" in fixed}
    return kubeadm.local_tree({**known, "kubernetesVersion": kubeadm.version()})


def _renew() -> None:
    waiting = [each.name for each in components.PROXIED]
    state.save(state.RENEWAL, {"time": 0, "waiting": waiting})
    kubeadm.run(_tree(), "certs", "renew", "all", timeout=300)
    state.save(state.RENEWAL, {"time": time.time(), "waiting": waiting})


def _issue_for_kubelet() -> None:
    """Issue the kubelet's client certificate with the CA on this host.

    Without one the kubelet exits at its start, and so runs no API server that could certify it.
    """
    identity = ("--org=system:nodes", f"--client-name=system:node:{kubeadm.node_name()}")
    user = documents.read(kubeadm.printed(_tree(), "kubeconfig", "user", *identity))[0]["users"][0]["user"]
    pem = "".join(base64.b64decode(user[f"client-{part}-data"]).decode() for part in ("certificate", "key"))
    issued = kubeadm.KUBELET_CERTIFICATE.with_name(f"kubelet-client-{time.strftime('%Y-%m-%d-%H-%M-%S')}.pem")
    files.write(issued, pem, 0o600)
    files.link(kubeadm.KUBELET_CERTIFICATE, issued)
    _write_kubeconfig(
        kubeadm.KUBELET_KUBECONFIG,
        {"client-certificate": str(kubeadm.KUBELET_CERTIFICATE), "client-key": str(kubeadm.KUBELET_CERTIFICATE)},
    )
    systemd.restart(kubelet.UNIT)


def _plan_restarts(result: Plan) -> None:
    """Restart the pods that still run with their old certificates.

    etcd reads its own for each connection, so no member has to stop.
    """
    record = state.load(state.RENEWAL) or {"waiting": []}
    waiting = [each for each in components.PROXIED if each.name in record["waiting"]]
    if waiting and etcd.is_local():
        result.then(partial(static_pods.end_back_off, components.ETCD))
    for done, component in enumerate(waiting, start=1):
        result.change(f"restart the {component.title}", partial(_restart, component))
        result.then(partial(state.save, state.RENEWAL, {**record, "waiting": [each.name for each in waiting[done:]]}))
    if waiting:
        result.then(lambda: pod_change.require_server(Kubectl()))


def _restart(component: components.Component) -> None:
    pod = static_pod.with_next_revision(static_pods.read(component)[1], static_pod.STARTS)
    static_pods.replace(component, documents.dump(pod), trusted=False, duties=())


def _bootstrap(token: str | None) -> None:
    if token is None:
        raise PortsideError(
            "the kubelet's certificate has expired, and a new one needs token. join_credentials makes one."
        )

    def obstacle() -> str | None:
        is_valid = certificates.not_after(expiry.read(kubeadm.KUBELET_KUBECONFIG)) > time.time()
        return None if is_valid else kubelet.recent_errors() or "it says nothing"

    _write_kubeconfig(kubeadm.BOOTSTRAP_KUBECONFIG, {"token": token})
    try:
        systemd.restart(kubelet.UNIT)
        commands.wait_or_fail(obstacle, 180, "the kubelet has no new certificate", interval=1)
    finally:
        files.remove(kubeadm.BOOTSTRAP_KUBECONFIG)


def _write_kubeconfig(path: Path, user: Json) -> None:
    """Write a copy of the kubelet's kubeconfig with other credentials."""
    own = documents.read(files.read(kubeadm.KUBELET_KUBECONFIG) or "")[0]
    files.write(path, documents.dump({**own, "users": [{**own["users"][0], "user": user}]}), 0o600)
