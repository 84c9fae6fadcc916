"""What only the host can tell: its name, its address and the cluster that it is in."""

from __future__ import annotations

import os

from .._host import claims, commands, kubeadm, network, processes, state
from .._model import addresses, bridge, flannel, kubeadm_config
from .._model.errors import PortsideError, about
from .._model.units import CNI_FOLDER
from .._model.values import Json, option
from . import containerd, kernel, node_proxy
from .plan import Options, Plan

CNI_FILES = {"bridge": bridge.CONFIGURATION_FILE, "flannel": flannel.CONFIGURATION_FILE}


def plan(options: Options) -> Plan:
    name, interface = identity(
        option(options, "node_name", addresses.dns_name), option(options, "node_address", addresses.node_address)
    )
    endpoint = option(options, "control_plane_endpoint", addresses.endpoint)
    facts = {
        "name": name,
        "address": interface.address,
        "network": interface.network,
        "role": role(),
        "ca_cert_hash": kubeadm.ca_hash() if kubeadm.is_member() else None,
        "fixed": fixed(),
        "settings_revision": claims.load(claims.SETTINGS_PART).get("revision"),
        "serving": bool(processes.named("kube-apiserver") and commands.find("kubeadm") and commands.find("kubectl")),
        "cni": next((cni for cni, file in CNI_FILES.items() if os.path.exists(f"{CNI_FOLDER}/{file}")), None),
        "containerd": containerd.origin(),
        "swap": kernel.swap_devices(),
        "cluster_no_proxy": node_proxy.stored().cluster_no_proxy,
        "endpoint_addresses": network.resolve(addresses.split_host_port(endpoint)[0]) if endpoint else [],
    }
    return Plan(result={"ansible_facts": {"k8s_node": facts}})


def role() -> str | None:
    """What the node is in its cluster. A control plane whose `kubeadm init` was cut short is "initialising"."""
    record = state.load(state.INIT)
    if record and not record["finished"]:
        return "initialising"
    if not kubeadm.is_member():
        return None
    return "control_plane" if record or kubeadm.APISERVER_MANIFEST.exists() else "worker"


def identity(name: str | None, address: str | None) -> tuple[str, network.Interface]:
    """The node's name and interface. A member keeps those that it registered with."""
    member = kubeadm.is_member()
    own_name = kubeadm.node_name()
    own_address = (kubeadm.kubelet_flag("node-ip") or "").partition(",")[0]
    if member and name and name != own_name:
        raise PortsideError(f"node_name cannot change from {own_name} to {name} in a running cluster. Reset the node.")
    if own_address and address and not addresses.within(own_address, [address]):
        raise PortsideError(
            f"node_address cannot change from {own_address} to {address} in a running cluster. Reset the node."
        )
    with about("this host's name cannot serve as node_name"):
        name = name or addresses.dns_name(own_name)
    return name, network.node_interface(own_address or address)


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
