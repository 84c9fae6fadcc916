"""Run Traefik. A running one is replaced only by one that has started, and comes back if the rollout fails."""

from __future__ import annotations

import base64
import time
from dataclasses import replace
from functools import partial

from ..._host.kube import key_pair
from ..._host.kube.kubectl import Kubectl, parse
from ..._host.kubeadm import config_maps
from ..._host.system import commands
from ..._model.base.errors import PortsideError, about
from ..._model.base.values import Json, dig, option
from ..._model.kube import objects, readiness
from ..._model.kube.key_pair import check_dates
from ..._ops.kube import add_on, kube_apply, waiting
from ..._ops.plan import Options, Plan
from ..._ops.ports import node_ports
from ..description import INGRESS
from . import manifest as traefik
from . import operation_ports, operation_proxy, operation_status
from . import options as ingress
from .manifest import NAMESPACE, Settings

_SECONDS_PER_POD = 30
_SECONDS_TO_STOP = 60


def plan(options: Options) -> Plan:
    """Install, change or remove the ingress."""
    settings, kubectl = ingress.settings(options), Kubectl(options["kubeconfig"])
    certificate = option(options, "default_certificate", key_pair.checked)
    if options["state"] == "absent":
        return _removal(kubectl, settings, kube_apply.wait_seconds(options))

    def with_secret(result: Plan) -> None:
        with about(f"default_certificate: the Secret {certificate}"):
            complete = replace(settings, certificate=_key_pair_in(secret()), certificate_source=str(certificate))
        _converge(result, kubectl, complete, options)

    def secret() -> Json | None:
        namespace, name = str(certificate).split("/")
        return next(iter(kubectl.get("secret", name, f"--namespace={namespace}")), None)

    def planner(result: Plan) -> None:
        if not isinstance(certificate, str):
            _converge(result, kubectl, replace(settings, certificate=certificate), options)
        elif secret():
            with_secret(result)
        else:  # in check mode, an earlier task may only have said that it would make it
            result.later("install Traefik", f"there is no Secret {certificate} yet", with_secret)

    return kube_apply.once_there_is_a_cluster(kubectl, "install Traefik", planner)


def _removal(kubectl: Kubectl, settings: Settings, timeout: int | None) -> Plan:
    """Plan to delete what we made. The namespace stays, as it would take everybody's objects with it."""
    result = Plan(returns={"objects": [], "node_ports": []})
    if kubectl.has_cluster and (listed := _installed(kubectl, settings)):
        kube_apply.delete(result, kubectl, [traefik.trial_pod(settings, "")], None)
        add_on.remove(result, kubectl, INGRESS, listed, timeout)
        if timeout is not None:
            result.then(partial(_await_stop, kubectl, min(timeout, _SECONDS_TO_STOP)))
        node_ports.hold_for_ingress(result, kubectl, set())
    return result


def _installed(kubectl: Kubectl, settings: Settings) -> list[Json]:
    """The objects that we have applied. Where their record is lost, our DaemonSet tells that there are some."""
    if listed := add_on.recorded(kubectl, INGRESS)["objects"]:
        return list(listed)
    for live in parse(kubectl.lookup([traefik.DAEMON_SET])):
        if dig(live, "metadata", "annotations", traefik.REVISION):
            return traefik.possible_objects(settings)
    return []


def _await_stop(kubectl: Kubectl, seconds: int) -> None:
    """Give the pods time to free their host ports. One on a dead node never goes, which is no failure."""

    def obstacle() -> str | None:
        pods = kubectl.get("pods", f"--namespace={NAMESPACE}")
        owners = [owner for pod in pods for owner in dig(pod, "metadata", "ownerReferences", default=[])]
        is_running = any((each["kind"], each["name"]) == ("DaemonSet", traefik.NAME) for each in owners)
        return "they run" if is_running else None

    commands.wait(obstacle, seconds, interval=1)


def _foreign_classes(result: Plan, kubectl: Kubectl, settings: Settings, wanted: list[Json]) -> list[Json]:
    """The classes for Traefik that somebody else has made, which we use as they are.

    Any other object of theirs with one of our names is refused.
    """
    known = set(map(objects.identity, _installed(kubectl, settings)))
    to_check = [
        item
        for item in wanted
        if item["kind"] in add_on.CLASSES or (item["kind"] != "Namespace" and objects.identity(item) not in known)
    ]
    live = kube_apply.observe(kubectl, to_check)[0]
    # portside_manifests writes under the same name as we do, so only our record tells its classes from ours.
    unlisted = [item for item in live if item["kind"] in add_on.CLASSES and objects.identity(item) not in known]
    foreign = objects.distinct(unlisted + add_on.made_by_others(kubectl, live))
    ours = {objects.identity(item): item for item in wanted}
    for item in foreign:
        field = add_on.CLASSES.get(item["kind"])
        if not field or item["spec"].get(field) != ours[objects.identity(item)]["spec"][field]:
            raise PortsideError(
                f"the ingress needs the name of {objects.label(item)}, which somebody else has made. "
                "Delete that object, or set portside_ingress: none."
            )
        result.warnings.append(
            f"{objects.label(item)} is somebody else's, so the ingress uses it as it is. Delete it to get ours."
        )
    return foreign


def _key_pair_in(secret: Json | None) -> dict[str, str]:
    """The checked certificate and key in a TLS Secret."""
    if secret is None:
        raise PortsideError("it does not exist. Create it, as with portside_manifests.")
    encoded = {name: dig(secret, "data", key) for name, key in (("cert", "tls.crt"), ("key", "tls.key"))}
    if not all(encoded.values()):
        raise PortsideError("it lacks tls.crt or tls.key.")
    pair = key_pair.checked({name: base64.b64decode(text).decode(errors="replace") for name, text in encoded.items()})
    return pair if isinstance(pair, dict) else {}


def _converge(result: Plan, kubectl: Kubectl, settings: Settings, options: Options) -> None:
    """Plan the rollout. A running Traefik is first tried in a pod, and is put back if the rollout fails."""
    if settings.certificate:
        source = settings.certificate_source
        subject = f"default_certificate: the Secret {source}" if source else "default_certificate"
        with about(subject):
            warnings = check_dates(settings.certificate["cert"], key_pair.in_use(kubectl), time.time())
        result.warnings += [f"{subject}: {each}" for each in warnings]
    if settings.services:
        networking = config_maps.document(kubectl, config_maps.CLUSTER)["networking"]
        settings = replace(settings, cluster_domain=networking["dnsDomain"])
    if settings.is_proxied:
        settings = replace(settings, proxy=operation_proxy.wanted(kubectl, options))
    wanted, public = traefik.objects(settings), set(settings.public.values())
    foreign = set(map(objects.identity, _foreign_classes(result, kubectl, settings, wanted)))
    wanted = [item for item in wanted if objects.identity(item) not in foreign]
    live = next(iter(parse(kubectl.lookup([traefik.DAEMON_SET]))), {})
    new = traefik.daemon_set(settings)
    revision = ("metadata", "annotations", traefik.REVISION)
    is_changed = dig(live, *revision) != dig(new, *revision)
    is_replacing = is_changed and bool(dig(live, "status", "numberAvailable"))
    host_ports = public if settings.mode == traefik.HOST_PORT else set()
    if is_changed:
        operation_ports.check_free(kubectl, settings)
    result.then(partial(operation_ports.warn_of_services, result, kubectl, settings))
    previous: list[Json] = []
    if is_replacing:
        result.not_checked.append("whether the new Traefik starts")
        result.then(partial(_run_trial_pod, kubectl, settings, options["wait_timeout"]))
        known = objects.distinct(wanted + add_on.recorded(kubectl, INGRESS)["objects"])
        known = [item for item in known if objects.identity(item) not in foreign]
        previous = [objects.comparable(item) for item in kube_apply.observe(kubectl, known)[0]]
    if traefik.host_ports(live) - host_ports:
        # Node ports must be free before the Service takes them.
        node_ports.hold_for_ingress(result, kubectl, host_ports)
    further_pods = max(dig(live, "status", "desiredNumberScheduled", default=0) - 1, 0)
    rollout_seconds = options["wait_timeout"] + _SECONDS_PER_POD * further_pods
    with result.on_failure(partial(_roll_back, kubectl, previous, rollout_seconds)):
        timeout = rollout_seconds if is_replacing else kube_apply.wait_seconds(options)
        add_on.converge(result, kubectl, INGRESS, traefik.NAME, wanted, timeout)
    if is_changed:
        result.replan(lambda inner: node_ports.hold_for_ingress(inner, kubectl, host_ports))
    operation_status.publish(result, kubectl, settings)


def _run_trial_pod(kubectl: Kubectl, settings: Settings, timeout: int) -> None:
    """Start the new Traefik in one pod, and fail if it does not get ready."""
    nodes = ingress.selected(kubectl.get("nodes"), settings.node_selector)
    if not nodes:
        raise ingress.no_node_matches(settings.node_selector)
    readiness.check_reporting(nodes, "The ingress")
    node = min(nodes, key=lambda each: bool(readiness.pending(each)))
    pod = traefik.trial_pod(settings, node["metadata"]["name"])
    failure = "Traefik does not start with the new image and extra_args, so the running one was left alone"
    with about(failure), kubectl.temporary([pod], "--timeout=60s"):
        waiting.until_ready(kubectl, [pod], timeout, is_add_on=True)


def _roll_back(kubectl: Kubectl, previous: list[Json], timeout: int, error: PortsideError) -> None:
    """Apply the previous objects again, if there are any, and report the failed rollout."""
    if not previous:
        return
    with about(f"The new ingress failed: {error}\nThe old one does not come back either"):
        undo = Plan()
        add_on.converge(undo, kubectl, INGRESS, traefik.NAME, previous, timeout)
        undo.replan(lambda inner: node_ports.hold_for_ingress(inner, kubectl, node_ports.ingress_ports(kubectl)))
        undo.execute()
    raise PortsideError(f"The change of the ingress was rolled back: {error}")
