"""What a node can reach, and where what runs on it differs from its stored settings. Nothing is changed."""

from __future__ import annotations

from contextlib import suppress

from ..._addons.kube_network_policies.description import NETWORK_POLICIES
from ..._host.control_plane import static_pods
from ..._host.health import node_bundle
from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import kubeadm
from ..._host.node import cni_files, this_node
from ..._host.system import files, machine, processes, state, systemd
from ..._model.base.errors import PortsideError, message_of
from ..._model.base.values import Json
from ..._model.control_plane import pod_proxy as pod_model
from ..._model.node import host_rules
from ..._model.proxy import proxy_files
from ..._model.proxy.proxy import ProxySettings
from ..control_plane import pod_proxy
from ..plan import Options, Plan
from . import node_proxy, package_proxy, reachability, trust


def plan(options: Options) -> Plan:
    if not options["bundle"]:
        return _diagnose(options)
    collected = node_bundle.collect(options["wanted"]["bundle_bytes"])
    try:
        result = _diagnose(options)
    except PortsideError as error:  # a node that cannot be asked is the one whose logs matter most
        result = Plan(returns={"msg": message_of(error)})
    result.returns["bundle"] = collected
    return result


def _diagnose(options: Options) -> Plan:
    wanted = options["wanted"]
    settings = ProxySettings().updated(wanted).updated({"cluster_no_proxy": options["cluster_no_proxy"]})
    result = Plan()
    if options["cluster_no_proxy"] is None:
        name, interface = this_node.identity(wanted["node_name"], wanted["node_address"], wanted["service_cidr"])
        own = node_proxy.cluster_entries(settings, name, interface, wanted["control_plane_endpoint"])
        settings = node_proxy.with_cluster(settings, [*node_proxy.stored().cluster_no_proxy, *own])
    # The quick check must not stop a run over an image that the plan has decided against.
    policies = None if options["quick"] else wanted["undecided_policies"]
    if policies and _pulls_policies(policies["is_default"]):
        wanted = {**wanted, "images": [*wanted["images"], *policies["images"]]}
    needs = reachability.needs_of(wanted, settings, options["quick"])
    if options["quick"]:
        trust.check_dates(result, wanted["ca_certificates"])
        reachability.require(
            result, needs, settings, wanted["registry_mirrors"], bool(wanted.get("allow_irreversible"))
        )
    else:
        result.returns.update(reachability.report(needs, settings))
        result.returns.update(differences=_differences(settings), no_proxy_limits=package_proxy.limits(settings))
    return result


def _pulls_policies(is_default: bool) -> bool:
    """Whether this node has a pod of kube-network-policies, or would get one as part of a new cluster."""
    # The kubelet makes a pod's folder before it pulls the image.
    if any(files.matching("/var/log/pods", f"{prefix}*") for prefix in NETWORK_POLICIES.pod_prefixes):
        return True
    is_new = is_default and not cni_files.known()
    return is_new and not any(host_rules.add_on_modules(machine.facts(), NETWORK_POLICIES))


def _differences(of_inventory: ProxySettings) -> list[Json]:
    stored = node_proxy.stored()
    found = {**_of_services(stored), **_of_pods(stored)}
    if state.load(state.PROXY) and (names := node_proxy.changed_names(of_inventory)):
        found["the inventory"] = [f"has another {', '.join(names)}"]
    return [{"where": where, "difference": sentence} for where, listed in found.items() for sentence in listed]


def _of_services(stored: ProxySettings) -> dict[str, list[str]]:
    """Where each service's environment differs from the stored proxy.

    With none stored, somebody else's variables are a difference too.
    """
    found = {}
    services = node_proxy.stored_services()
    for unit in dict.fromkeys([*node_proxy.DEFAULT_SERVICES, *services]):
        if (environment := systemd.environment(unit)) is not None:
            settings = stored if unit in services else ProxySettings()
            pems = stored.ca_certificates if unit in node_proxy.ca_readers(services) else []
            found[unit.removesuffix(".service")] = proxy_files.process_differences(environment, settings, pems)
    return found


def _of_pods(stored: ProxySettings) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for component, settings in pod_proxy.by_record(state.load(state.POD_PROXY), stored).items():
        for pid in processes.named(component.program):
            with suppress(PortsideError):  # the API server may be what is broken
                settings = pod_proxy.with_cluster_hosts(Kubectl(), settings)
            listed = proxy_files.differences(static_pods.proxy_variables(pid), settings.environment())
            manifest = files.read(static_pods.manifest_path(component)) or ""
            if (file := pod_model.ca_file(settings)) and file not in manifest:
                listed.append("it started with other CA certificates")
            found[component.program] = listed
    if kubeadm.is_member():
        for program in ("etcd", "kube-proxy"):
            for pid in processes.named(program):
                found[program] = proxy_files.differences(static_pods.proxy_variables(pid), {})
    return found
