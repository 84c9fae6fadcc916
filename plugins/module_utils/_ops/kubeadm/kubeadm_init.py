"""The first control plane: build it, finish an interrupted build, or bring a running one into line."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ..._host.kube.kubectl import ADMIN_KUBECONFIG, Kubectl
from ..._host.kubeadm import ca, kubeadm
from ..._host.node import this_node
from ..._host.system import network, state
from ..._model.base import addresses, values
from ..._model.base.errors import PortsideError, refuse
from ..._model.base.values import Json, dig, nest, option
from ..._model.control_plane import pod_proxy as pod_model
from ..._model.control_plane.components import CONTROLLER_MANAGER, Component
from ..._model.kubeadm import address_plan, intent, kubeadm_config
from ..._model.kubeadm.intent import Intent
from ..._model.kubeadm.kubeadm_config import CLUSTER, INIT, INIT_FIELDS, KUBELET, Configuration
from ..._model.node import kubelet_rules
from .. import transaction
from ..control_plane import control_plane, pod_change, pod_proxy, supplied_files, workloads
from ..control_plane.pod_design import Supplied
from ..hardening import file_modes
from ..health import cluster_facts
from ..membership import tokens
from ..node import node_kubelet, node_name
from ..plan import Options, Plan
from ..proxy import node_proxy
from . import first_start, kubeadm_objects


def plan(options: Options) -> Plan:
    asked = intent.read(options)
    given = asked.configuration
    parsed = {
        "token": option(options, "token", kubeadm_config.token),
        "ttl": option(options, "token_ttl", values.duration),
    }
    token = {key: value for key, value in parsed.items() if value}
    if token and dig(given.tree, INIT, "bootstrapTokens"):
        raise PortsideError("token and token_ttl cannot be combined with bootstrapTokens in config. Keep one.")
    role = this_node.role()
    if role == "worker":
        raise PortsideError("this host is a worker of a cluster. Reset it first, or initialise another host.")

    if this_node.is_joining_control_planes():
        raise PortsideError("this host has begun to join a cluster. Finish that with kubeadm_join, or reset it.")
    name, interface = this_node.identity(given.get("node_name"), given.get("node_address"), given.get("service_cidr"))
    given = given.overlaid(nest(INIT_FIELDS["node_address"][0], interface.address)).with_defaults({"node_name": name})
    asked = replace(asked, configuration=given)
    result = Plan(returns={"kubeconfig": ADMIN_KUBECONFIG, "node_name": name, "kubeadm_warnings": [], "overrides": []})
    result.warnings += asked.warnings()
    result.report_overrides(kubelet_rules.known_overrides(given.tree), options["on_override"])
    if role != "control_plane":
        result.returns["ca_cert_hashes"] = []
        _build(result, asked, options, interface, token)
        return result
    first_start.wanted_ca(options, ca.certificate(), "the running cluster")
    result.checkpoint = options["checkpoint"]
    result.returns.update(ca_cert_hashes=[kubeadm.ca_hash()], endpoint=kubeadm.endpoint())
    update = partial(_update, asked=asked, options=options, interface=interface, token=token)
    transaction.after_recovery(result, control_plane.SUBJECTS, update)
    return result


def _build(result: Plan, asked: Intent, options: Options, interface: network.Interface, token: Json) -> None:
    complete = _with_defaults(asked.configuration, interface.address)
    cidrs = complete.get("pod_cidr"), complete.get("service_cidr")
    own = [each.address for each in interface.per_family]
    if not state.has(state.RESTORE):  # a restored cluster has run with these networks, and can have no others
        of_networks = address_plan.problems(*cidrs, asked.flags(CONTROLLER_MANAGER), 1)
        refuse([*of_networks, *address_plan.node_address_problems(*cidrs, own)])
    proxied = _converge_proxy(result, complete, options, interface, built_by_us=True)
    for component, settings in proxied.items():
        pod_model.check_declared(complete.tree[CLUSTER], component, settings)
    first_start.plan(result, asked, complete, options, token, interface.node_ip)

    # kubeadm takes no Corefile, and would copy a pod's proxy into its ConfigMap, where every joining node reads it.
    def complete_and_read_back(inner: Plan) -> None:
        kubectl = Kubectl()
        node_name.converge(inner)
        file_modes.protect_kubelet_file(inner)
        node_kubelet.annotate(inner)
        control_plane.converge(inner, kubectl, asked, options, proxied, kubeadm.cluster_configuration(kubectl))
        # After a restore, the Node has the backup's taints, which may not suit this inventory.
        workloads.converge(inner, kubectl, options["schedulable"])

    result.replan(complete_and_read_back)


def rehearse_first_start(options: Options, restored: Supplied) -> tuple[Intent, dict[Component, Json]]:
    """Refuse what a first start would, once this host is cleared and has the `restored` files.

    Returns the parsed settings and the pods.
    """
    asked, result = intent.read(options), Plan()
    first_start.wanted_ca(options, dig(restored, str(kubeadm.CA), "text"), "the backup")
    given = asked.configuration
    interface = network.node_interface(given.get("node_address"), [*addresses.by_family(given.get("service_cidr"))])
    given = given.overlaid(nest(INIT_FIELDS["node_address"][0], interface.address))
    complete = _with_defaults(given, interface.address)
    supplied = {**restored, **supplied_files.wanted(asked.files)}
    changes = first_start.pod_changes(asked, options, supplied, encrypts=bool(options["encrypt_secrets"]))
    tree = kubeadm_config.for_init(complete, options["schedulable"], interface.node_ip)
    return asked, first_start.with_pods(result, tree, changes)[1]


def _init_documents(result: Plan, asked: Intent, options: Options, interface: network.Interface) -> Json:
    """What kubeadm would get to build this running cluster."""
    complete = check_running({}, asked.configuration, asked.has_config)
    supplied, encrypts = supplied_files.wanted(asked.files), cluster_facts.encryption_stage() is not None
    tree = kubeadm_config.for_init(complete, None, interface.node_ip)
    return first_start.with_pods(result, tree, first_start.pod_changes(asked, options, supplied, encrypts))[0]


def _update(
    result: Plan, asked: Intent, options: Options, interface: network.Interface, token: Json, is_repaired: bool = False
) -> None:
    """Bring a running control plane into line, after making kubeadm's missing objects again."""
    kubectl = Kubectl()
    pod_change.require_server(kubectl)
    again = partial(_update, asked=asked, options=options, interface=interface, token=token)
    # Only all the settings together say what those objects must be.
    may_repair = asked.has_config and state.load(state.INIT) is not None and not is_repaired
    if may_repair and (missing := kubeadm_objects.missing_config_maps(kubectl)):
        kubeadm_objects.plan_config_maps(result, missing, _init_documents(result, asked, options, interface))
        result.later("apply the settings", "kubeadm's ConfigMaps come first", again)
        return
    configuration = kubeadm.cluster_configuration(kubectl)
    is_ours = state.has(state.INIT)
    live = configuration if is_ours else kubeadm_objects.with_absent_add_ons_disabled(kubectl, configuration)
    complete = check_running(live, asked.configuration, asked.has_config)
    if asked.has_config:
        kubeadm.validate(kubeadm_config.for_init(complete, None))
    if may_repair and kubeadm_objects.plan_add_ons(result, kubectl, configuration, asked.configuration):
        result.later("apply the settings", "kubeadm's add-ons come first", partial(again, is_repaired=True))
        return
    proxied = _converge_proxy(result, complete, options, interface, is_ours)
    control_plane.converge(result, kubectl, asked, options, proxied, configuration)
    workloads.converge(result, kubectl, options["schedulable"])
    if "token" in token:
        tokens.ensure(result, kubectl, token["token"], token.get("ttl"))


def _converge_proxy(
    result: Plan, complete: Configuration, options: Options, interface: network.Interface, built_by_us: bool
) -> pod_proxy.Wanted:
    result.returns.update(endpoint=complete.get("control_plane_endpoint"))
    entries = partial(
        node_proxy.cluster_entries,
        name=complete.get("node_name"),
        interface=interface,
        endpoint=complete.get("control_plane_endpoint"),
        cidrs=(complete.get("pod_cidr"), complete.get("service_cidr")),
        domain=complete.get("cluster_domain"),
    )
    registry_urls = node_proxy.registry_urls(dig(complete.tree, CLUSTER, "imageRepository"))
    settings = node_proxy.converge_for_kubeadm(result, options, entries, registry_urls)
    return pod_proxy.choose(result, options, settings, built_by_us)


def _with_defaults(asked: Configuration, address: str) -> Configuration:
    port = dig(asked.tree, INIT, "localAPIEndpoint", "bindPort", default=addresses.API_PORT)
    defaults = {**kubeadm_config.DEFAULTS, "control_plane_endpoint": addresses.join_host_port(address, port)}
    if asked.get("kubernetes_version") is None:
        defaults["kubernetes_version"] = kubeadm.version()  # left unset, kubeadm would ask the internet
    return asked.with_defaults(defaults)


def check_running(live: Json, asked: Configuration, has_config: bool) -> Configuration:
    """Refuse what cannot change, and complete the request with the cluster's own values."""
    record = state.load(state.INIT)
    current = {**Configuration({CLUSTER: live}, INIT_FIELDS).fixed(), **(this_node.fixed() or {})}
    wanted = asked.fixed()
    if record is None:
        unknown = [path for path in wanted if not path.startswith(CLUSTER)]
        wanted = {path: value for path, value in wanted.items() if path not in unknown}
        identity = {kubeadm_config.fixed_path(name) for name in ("node_name", "node_address")}
        # The kubelet's are compared with its file, later.
        if unchecked := sorted(path for path in unknown if path not in identity and not path.startswith(KUBELET)):
            raise PortsideError(f"{', '.join(unchecked)} cannot be applied to a cluster that is already running.")
    removable = record["fixed"] if record and has_config else ()
    refuse(kubeadm_config.refused_changes(wanted, current, removable).values())
    own = {name: current.get(".".join(path)) for name, (path, _) in INIT_FIELDS.items()}
    return asked.with_defaults({name: value for name, value in own.items() if value is not None})
