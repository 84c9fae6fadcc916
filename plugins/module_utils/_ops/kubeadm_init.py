"""The first control plane: build it, finish an interrupted build, or bring a running one into line."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial

from .._host import commands, kubeadm, state, static_pods, systemd
from .._host.kubectl import ADMIN_KUBECONFIG, Kubectl
from .._model import addresses, flags, kubeadm_config, values
from .._model import pod_proxy as pod_model
from .._model.components import APISERVER
from .._model.errors import PortsideError, redact
from .._model.kubeadm_config import CLUSTER, CONTROL_PLANE_TAINT, INIT, INIT_FIELDS, Configuration
from .._model.proxy import ProxySettings
from .._model.static_pod import Request
from .._model.values import Json, dig, merged, nest, option
from . import apiserver_args, node_facts, node_proxy, pod_change, pod_proxy, tokens
from .plan import Options, Plan


def plan(options: Options) -> Plan:
    asked = kubeadm_config.declare(options, INIT_FIELDS)
    wanted_flags = kubeadm_config.apiserver_flags(asked, options)
    token = option(options, "token", kubeadm_config.token)
    ttl = option(options, "token_ttl", values.duration)
    if (token or ttl) and dig(asked.tree, INIT, "bootstrapTokens"):
        raise PortsideError("token and token_ttl cannot be combined with bootstrapTokens in config. Keep one.")
    role = node_facts.role()
    if role == "worker":
        raise PortsideError("this host is a worker of a cluster. Reset it first, or initialise another host.")

    name, interface = node_facts.identity(asked.get("node_name"), asked.get("node_address"))
    asked = asked.overlaid(nest(INIT_FIELDS["node_address"][0], interface.address)).with_defaults({"node_name": name})
    result = Plan(result={"kubeconfig": ADMIN_KUBECONFIG, "node_name": name, "kubeadm_warnings": []})
    kubectl = Kubectl()
    if role == "control_plane":
        complete = _check_running(kubectl, asked, options["config"] is not None)
    else:
        complete = _with_defaults(asked, interface.address)
    result.result.update(endpoint=complete.get("control_plane_endpoint"))

    entries = partial(
        node_proxy.cluster_entries,
        name=name,
        interface=interface,
        endpoint=complete.get("control_plane_endpoint"),
        cidrs=(complete.get("pod_cidr"), complete.get("service_cidr")),
        domain=complete.get("cluster_domain"),
    )
    registry_urls = node_proxy.registry_urls(dig(complete.tree, CLUSTER, "imageRepository"))
    settings = node_proxy.converge_for_kubeadm(result, options, entries, registry_urls)
    built_by_us = role != "control_plane" or state.load(state.INIT) is not None
    proxied = pod_proxy.choose(result, options, settings, built_by_us)

    if role == "control_plane":
        _converge_flags(result, kubectl, wanted_flags, options, proxied.get(APISERVER))
        _once_settled(result, partial(pod_proxy.converge_others, kubectl=kubectl, wanted=proxied))
        _converge_taint(result, kubectl, name, options["schedulable"])
        if token:
            tokens.ensure(result, kubectl, token, ttl)
    else:
        _plan_init(result, kubectl, complete, wanted_flags, options["schedulable"], token, ttl)
        _plan_first_proxies(result, kubectl, complete, proxied)
    result.result["ca_cert_hashes"] = [kubeadm.ca_hash()] if role == "control_plane" else []
    return result


def _with_defaults(asked: Configuration, address: str) -> Configuration:
    port = dig(asked.tree, INIT, "localAPIEndpoint", "bindPort", default=addresses.API_PORT)
    defaults = {**kubeadm_config.DEFAULTS, "control_plane_endpoint": addresses.join_host_port(address, port)}
    if asked.get("kubernetes_version") is None:
        defaults["kubernetes_version"] = kubeadm.version()  # left unset, kubeadm would ask the internet
    complete = asked.with_defaults(defaults)
    if problems := addresses.clashes(complete.get("pod_cidr"), complete.get("service_cidr"), [address]):
        raise PortsideError(problems[0])
    return complete


def _plan_init(
    result: Plan,
    kubectl: Kubectl,
    complete: Configuration,
    wanted_flags: flags.Flags,
    schedulable: bool | None,
    token: str | None,
    ttl: str | None,
) -> None:
    tree = kubeadm_config.for_init(complete, wanted_flags, schedulable)
    if token or ttl:
        entry = {key: value for key, value in (("token", token), ("ttl", ttl)) if value}
        tree = merged(tree, {INIT: {"bootstrapTokens": [{"token": tokens.generate(), **entry}]}})
    if commands.find("kubeadm"):
        kubeadm.validate(tree)
    else:
        result.not_checked.append("the kubeadm configuration: kubeadm is not installed yet")
    record = {"finished": False, "fixed": complete.fixed(), "flags": sorted(wanted_flags)}
    resuming = state.load(state.INIT) is not None

    def initialise() -> None:
        warnings = result.result["kubeadm_warnings"]
        # containerd would repeat a wrong password for each image, and its errors do not name the proxy.
        registry_urls = node_proxy.registry_urls(dig(tree, CLUSTER, "imageRepository"))
        obstacles = node_proxy.try_proxies(node_proxy.stored(), registry_urls)
        # After an interruption the preflight checks have passed once, and would trip over our own files and ports.
        first = ("config", "images", "pull") if resuming else ("init", "phase", "preflight")
        try:
            warnings += kubeadm.run(tree, *first, timeout=1800)
        except PortsideError as error:
            raise PortsideError("\n".join([*obstacles, str(error)])) from None
        state.save(state.INIT, record)
        skipped = ["preflight", *dig(tree, INIT, "skipPhases", default=[])]
        try:
            warnings += kubeadm.run(merged(tree, {INIT: {"skipPhases": skipped}}), "init", timeout=900)
        except PortsideError as error:
            words = static_pods.last_words(APISERVER) or systemd.journal("kubelet.service", 3)
            raise PortsideError(f"{error}\nLast words of the API server or the kubelet:\n{words}") from None
        if complete.get("corefile"):
            _set_corefile(kubectl, complete.get("corefile"))
        if not dig(tree, INIT, "bootstrapTokens"):
            tokens.revoke_all(kubectl)  # kubeadm always makes one, good for a day
        state.save(state.INIT, {**record, "finished": True})
        result.result["ca_cert_hashes"] = [kubeadm.ca_hash()]

    shown = redact(kubeadm_config.render(tree))
    result.change("finish kubeadm init" if resuming else "kubeadm init", initialise, after=shown)


def _plan_first_proxies(result: Plan, kubectl: Kubectl, complete: Configuration, proxied: pod_proxy.Wanted) -> None:
    """After kubeadm, which would copy the variables into its ConfigMap, where every joining node reads them."""
    named = {component: settings for component, settings in proxied.items() if settings != ProxySettings()}
    for component, settings in named.items():
        pod_model.check_declared(complete.tree[CLUSTER], component, settings)

    def planner(inner: Plan) -> None:
        apiserver_args.converge(inner, kubectl, Request({}), proxied.get(APISERVER))
        pod_proxy.converge_others(inner, kubectl, proxied)

    if named:
        result.later("give control-plane pods the proxy", "they do not exist yet", planner)


def _set_corefile(kubectl: Kubectl, corefile: str) -> None:
    """CoreDNS cannot start before there is a pod network, so it never sees kubeadm's own."""
    patch = json.dumps({"data": {"Corefile": corefile}})
    kubectl.run("patch", "configmap", "coredns", "--namespace=kube-system", "--patch-file=/dev/stdin", stdin=patch)


def _check_running(kubectl: Kubectl, asked: Configuration, has_config: bool) -> Configuration:
    """Refuse what cannot change, and return the cluster's own configuration."""
    record = state.load(state.INIT)
    if record and pod_change.is_unfinished(APISERVER):
        live: Json = {}  # the server may be down until that change is undone
    else:
        apiserver_args.require_server(kubectl)
        live = {CLUSTER: kubeadm.cluster_configuration(kubectl)}
    current = {**Configuration(live, INIT_FIELDS).fixed(), **(node_facts.fixed() or {})}
    wanted = asked.fixed()
    if record is None:
        unknown = [path for path in wanted if not path.startswith(CLUSTER)]
        wanted = {path: value for path, value in wanted.items() if path not in unknown}
        identity = {".".join(INIT_FIELDS[name][0]) for name in ("node_name", "node_address")}
        if unchecked := sorted(set(unknown) - identity):
            raise PortsideError(f"{', '.join(unchecked)} cannot be applied to a cluster that is already running.")
    removable = record["fixed"] if record and has_config else ()
    if problems := kubeadm_config.refused_changes(wanted, current, removable):
        raise PortsideError("\n".join(problems))
    return asked.with_defaults({name: current.get(".".join(path)) for name, (path, _) in INIT_FIELDS.items()})


def _converge_flags(
    result: Plan, kubectl: Kubectl, wanted: flags.Flags, options: Options, settings: ProxySettings | None
) -> None:
    """A flag that an earlier call set and this one leaves out is removed, unless its whole option is omitted."""
    record = state.load(state.INIT)
    owned = set(record["flags"]) if record else set()

    def is_covered(name: str) -> bool:
        return options["node_port_range" if name == flags.NODE_PORT_RANGE else "apiserver_args"] is not None

    dropped = {name for name in owned - set(wanted) if is_covered(name)}
    apiserver_args.converge(result, kubectl, Request(wanted, dropped, options["apiserver_args_exclusive"]), settings)
    now_owned = sorted((owned - dropped) | set(wanted))
    if record and now_owned != record["flags"]:
        result.then(partial(state.save, state.INIT, {**record, "flags": now_owned}))


def _converge_taint(result: Plan, kubectl: Kubectl, name: str, schedulable: bool | None) -> None:
    if schedulable is None:
        return
    record = state.load(state.INIT) or {}
    if f"{INIT}.nodeRegistration.taints" in record.get("fixed", {}):
        return

    def planner(inner: Plan) -> None:
        taints = [taint for node in kubectl.get("node", name) for taint in dig(node, "spec", "taints", default=[])]
        taint = "{key}:{effect}".format(**CONTROL_PLANE_TAINT)
        if schedulable and CONTROL_PLANE_TAINT in taints:
            inner.change(f"let workloads run on {name}", partial(kubectl.run, "taint", "node", name, f"{taint}-"))
        elif not schedulable and CONTROL_PLANE_TAINT not in taints:
            inner.change(f"keep new workloads off {name}", partial(kubectl.run, "taint", "node", name, taint))

    _once_settled(result, planner)


def _once_settled(result: Plan, planner: Callable[[Plan], None]) -> None:
    """The API server may be down until an interrupted change is undone."""
    if pod_change.is_unfinished(APISERVER):
        result.replan(planner)
    else:
        planner(result)
