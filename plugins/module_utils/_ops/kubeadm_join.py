"""Join this host to a cluster as a worker."""

from __future__ import annotations

from collections.abc import Iterable

from .._host import commands, files, kubeadm, network, state, systemd
from .._host.kubectl import Kubectl
from .._model import addresses, kubeadm_config, kubelet_rules, lifecycle
from .._model.errors import PortsideError, redact
from .._model.kubeadm_config import JOIN, JOIN_FIELDS, Configuration
from .._model.proxy import ProxySettings
from .._model.values import Json, dig, option
from . import node_facts, node_proxy
from .plan import Options, Plan


def plan(options: Options) -> Plan:
    asked = kubeadm_config.declare(options, JOIN_FIELDS)
    if dig(asked.tree, JOIN, "controlPlane") is not None:
        raise PortsideError("config: controlPlane is set, but this release joins workers only.")
    name, interface = node_facts.identity(
        asked.get("node_name"), option(options, "node_address", addresses.node_address)
    )
    role = node_facts.role()
    if role not in (None, "worker"):
        raise PortsideError("this host is a control plane. Reset it before joining it as a worker.")
    if role and asked.get("ca_cert_hashes") and kubeadm.ca_hash() not in asked.get("ca_cert_hashes"):
        raise PortsideError(f"this host belongs to another cluster, at {kubeadm.endpoint()}. Reset it first.")

    result = Plan(result={"node_name": name, "kubeadm_warnings": []}, warnings=kubelet_rules.warnings(asked.tree))

    def cluster_entries(settings: ProxySettings) -> list[str]:
        networking = _networking() if kubeadm.is_member() else {}
        cidrs = (networking.get("podSubnet"), networking.get("serviceSubnet"))
        endpoint = kubeadm.endpoint() or asked.get("endpoint")
        return node_proxy.cluster_entries(settings, name, interface, endpoint, cidrs, networking.get("dnsDomain"))

    def store_proxy(inner: Plan, check_urls: Iterable[str] = ()) -> None:
        node_proxy.converge_for_kubeadm(inner, options, cluster_entries, check_urls)

    store_proxy(result, node_proxy.registry_urls(None))
    if role is None:
        _plan_join(result, asked.with_defaults({"node_name": name}), interface.node_ip)
        result.replan(store_proxy)  # only a member may read the cluster's CIDRs
    return result


def _networking() -> Json:
    return dict(kubeadm.cluster_configuration(Kubectl(str(kubeadm.KUBELET_KUBECONFIG))).get("networking", {}))


def _plan_join(result: Plan, asked: Configuration, address: str) -> None:
    tree = kubeadm_config.for_join(asked, address)
    # A dry run has no credentials, as making them would be a change.
    missing = (
        [] if dig(tree, JOIN, "discovery", "file") else [name for name in ("endpoint", "token") if not asked.get(name)]
    )
    if missing or not commands.find("kubeadm"):
        result.not_checked.append("the kubeadm configuration: kubeadm or the join credentials are not there yet")
    else:
        lifecycle.check(kubeadm.version(), {}, tree)
        kubeadm.validate(tree)

    def join() -> None:
        if missing:
            raise PortsideError(f"joining needs {' and '.join(missing)}. The join_credentials module makes them.")
        endpoint = asked.get("endpoint")
        if endpoint and (reason := commands.wait(lambda: network.why_closed(*addresses.split_host_port(endpoint)), 10)):
            raise PortsideError(f"endpoint: this host cannot connect to {endpoint}: {reason}.")
        if state.load(state.JOIN) is not None:  # what our own interrupted join left would fail the preflight checks
            systemd.stop("kubelet.service")
            files.remove(kubeadm.FOLDER / "bootstrap-kubelet.conf")
            files.remove(kubeadm.CA)
        elif not kubeadm.CA.exists():
            state.save(state.JOIN, {})
        result.result["kubeadm_warnings"] = kubeadm.run(tree, "join", timeout=900)
        state.forget(state.JOIN)

    result.change("kubeadm join", join, after=redact(kubeadm_config.render(tree)))
