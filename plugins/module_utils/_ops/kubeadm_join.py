"""Join this host to a cluster as a worker."""

from __future__ import annotations

from .._host import commands, files, kubeadm, network, state, systemd
from .._host.kubectl import Kubectl
from .._model import addresses, kubeadm_config, proxy
from .._model.errors import PortsideError, redact
from .._model.kubeadm_config import JOIN, JOIN_FIELDS, Configuration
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

    result = Plan(result={"node_name": name, "kubeadm_warnings": []})
    settings = node_proxy.stored().updated(options)
    proxied = settings.active or any(options[name] is not None for name in (*proxy.OPTION_NAMES, "use_proxy"))

    def store_proxy(inner: Plan) -> None:
        networking = _networking() if kubeadm.is_member() else {}
        cidrs = (networking.get("podSubnet"), networking.get("serviceSubnet"))
        endpoint = kubeadm.endpoint() or asked.get("endpoint")
        entries = node_proxy.cluster_entries(settings, name, interface, endpoint, cidrs, networking.get("dnsDomain"))
        node_proxy.converge(inner, node_proxy.with_cluster(settings, entries))

    if proxied:
        store_proxy(result)
    if role is None:
        _plan_join(result, asked.with_defaults({"node_name": name}), interface.address)
        if proxied:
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
