"""What only the host can tell: its name, its address and the cluster that it is in."""

from __future__ import annotations

from contextlib import suppress

from .._host import claims, cni_files, commands, kubeadm, network, processes, state
from .._host.kubectl import Kubectl
from .._model import addresses, kubeadm_config
from .._model.errors import PortsideError, about
from .._model.values import Json, option
from . import add_on, containerd, kernel, node_proxy, source_ports
from .plan import Options, Plan


def plan(options: Options) -> Plan:
    name, interface = identity(
        option(options, "node_name", addresses.node_name),
        option(options, "node_address", addresses.node_address),
        option(options, "service_cidr", addresses.cluster_cidr),
    )
    endpoint = option(options, "control_plane_endpoint", addresses.endpoint)
    families = list(addresses.by_family(interface.node_ip))
    serving = bool(processes.named("kube-apiserver") and commands.find("kubeadm") and commands.find("kubectl"))
    facts = {
        "name": name,
        "address": interface.address,
        "network": interface.network,
        "addresses": [each.address for each in interface.both],
        "networks": [each.network for each in interface.both],
        "role": role(),
        "ca_cert_hash": kubeadm.ca_hash() if kubeadm.is_member() else None,
        "fixed": fixed(),
        "settings_revision": claims.load(claims.SETTINGS_PART).get("revision"),
        "serving": serving,
        "cni": cni_files.known(),
        "cni_file": next((path.name for path in cni_files.paths()), None),
        "cluster_cni": _cluster_cni() if serving else None,
        "containerd": containerd.origin(),
        "swap": kernel.swap_devices(),
        "listeners": {str(each.port): each.program for each in network.listeners()},
        "source_ports": source_ports.facts(),
        "cluster_no_proxy": node_proxy.stored().cluster_no_proxy,
        "endpoint_addresses": network.resolve(addresses.split_host_port(endpoint)[0], families) if endpoint else [],
    }
    return Plan(result={"ansible_facts": {"k8s_node": facts}})


def _cluster_cni() -> str | None:
    """The pod network that we applied to the cluster: "" for none, None if the cluster does not say."""
    kubectl = Kubectl()
    with suppress(PortsideError):
        if not kubectl.why_not_ready():
            return add_on.recorded(kubectl, add_on.CNI)["name"] or ""
    return None


def role() -> str | None:
    """What the node is in its cluster. A control plane whose `kubeadm init` was cut short is "initialising"."""
    record = state.load(state.INIT)
    if record and not record["finished"]:
        return "initialising"
    if not kubeadm.is_member():
        return None
    return "control_plane" if record or kubeadm.APISERVER_MANIFEST.exists() else "worker"


def identity(name: str | None, address: str | None, service_cidr: str | None = None) -> tuple[str, network.Interface]:
    """The node's name and interface, for the families of the Services. A member keeps those that it registered with."""
    member = kubeadm.is_member()
    own_name, own_address = kubeadm.node_name(), kubeadm.kubelet_flag("node-ip")
    if member and name and name != own_name:
        raise PortsideError(f"node_name cannot change from {own_name} to {name} in a running cluster. Reset the node.")
    own = addresses.by_family(own_address)
    if own and not all(
        addresses.within(own.get(key, ""), [each]) for key, each in addresses.by_family(address).items()
    ):
        raise PortsideError(
            f"node_address cannot change from {own_address} to {address} in a running cluster. Reset the node."
        )
    with about("this host's name cannot serve as node_name"):
        name = name or addresses.node_name(own_name)
    return name, network.node_interface(own_address or address, () if member else [*addresses.by_family(service_cidr)])


def _apiserver_version() -> str | None:
    return kubeadm.manifest_value("kube-apiserver", r"image: \S+:(v[0-9][^@\s]*)")


def fixed() -> Json | None:
    record = state.load(state.INIT)
    if not record or not record["finished"]:
        return None
    version = _apiserver_version()  # somebody may have upgraded by hand
    return {
        **kubeadm_config.only_fixed(record["fixed"]),
        **({"ClusterConfiguration.kubernetesVersion": version} if version else {}),
    }
