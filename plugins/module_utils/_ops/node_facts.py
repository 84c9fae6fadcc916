"""What only the host can tell: its name, its address and the cluster that it is in."""

from __future__ import annotations

import time
from contextlib import suppress

from .._host import claims, cni_files, commands, kubeadm, machine, network, processes, state
from .._host.keepalived import has_floating_address
from .._host.kubectl import Kubectl
from .._model import addresses, kubeadm_config, ports
from .._model.errors import PortsideError, about, collecting, refuse
from .._model.values import Json, option
from . import add_on, cluster_facts, containerd, kernel, node_proxy, source_ports
from .plan import Options, Plan


def plan(options: Options) -> Plan:
    now, problems = time.time(), list[str]()
    name, interface = "", None
    with collecting(problems):
        name = _name(option(options, "node_name", addresses.node_name))
    with collecting(problems):
        address = option(options, "node_address", addresses.node_address)
        interface = _interface(address, option(options, "service_cidr", addresses.cluster_cidr))
    if not options["report_problems"]:
        refuse(problems)
    own = interface.both if interface else []
    every = [each for family in (4, 6) for each in network.interfaces(family)]
    endpoint = option(options, "control_plane_endpoint", addresses.endpoint)
    families = [addresses.family(each.address) for each in own]
    serving = bool(processes.named("kube-apiserver") and commands.find("kubeadm") and commands.find("kubectl"))
    answers = serving and _answers(kubectl := Kubectl())
    resumed = ports.CLUSTER_PROGRAMS if is_joining_control_planes() else ()
    vip = option(options, "control_plane_vip", addresses.floating_address)
    facts = {
        **cluster_facts.gather(kubectl if answers else None),
        "problems": problems,
        "time": now,
        "machine": machine.facts(),
        "name": name,
        "address": own[0].address if own else "",
        "network": own[0].network if own else "",
        "mac": network.mac(own[0].name) if own else "",
        "addresses": [each.address for each in own],
        "networks": [each.network for each in own],
        "all_addresses": [each.address for each in every],
        "other_networks": [[each.name, each.network] for each in every if each.name not in {one.name for one in own}],
        "is_joining": state.load(state.JOIN) is not None,
        "has_vip": has_floating_address(),
        "vip_answers": bool(
            vip and not has_floating_address() and not network.why_unreachable(vip, addresses.API_PORT)
        ),
        "role": role(),
        "ca_cert_hash": kubeadm.ca_hash() if role() or is_joining_control_planes() else None,
        "fixed": fixed(),
        "settings_revision": claims.load(claims.SETTINGS_PART).get("revision"),
        "serving": serving,
        "cni": cni_files.known(),
        "cni_file": next((path.name for path in cni_files.paths()), None),
        "cluster_cni": _cluster_cni(kubectl) if answers else None,
        "containerd": containerd.origin(),
        "swap": kernel.swap_devices(),
        "listeners": {str(each.port): each.program for each in network.listeners() if each.program not in resumed},
        "source_ports": source_ports.facts(),
        "cluster_no_proxy": node_proxy.stored().cluster_no_proxy,
        "endpoint_addresses": network.resolve(addresses.split_host_port(endpoint)[0], families) if endpoint else [],
    }
    return Plan(result={"ansible_facts": {"k8s_node": facts}})


def _answers(kubectl: Kubectl) -> bool:
    return kubectl.has_cluster and not kubectl.why_not_ready()


def _cluster_cni(kubectl: Kubectl) -> str | None:
    """The pod network that we applied to the cluster: "" for none, None if the cluster does not say."""
    with suppress(PortsideError):
        return add_on.recorded(kubectl, add_on.CNI)["name"] or ""
    return None


def role() -> str | None:
    """What the node is in its cluster. A control plane whose `kubeadm init` was cut short is "initialising"."""
    record = state.load(state.INIT)
    if record and not record["finished"]:
        return "initialising"
    if not kubeadm.is_member() or is_joining_control_planes():
        return None
    return "control_plane" if record or kubeadm.APISERVER_MANIFEST.exists() else "worker"


def is_joining_control_planes() -> bool:
    return bool((state.load(state.JOIN) or {}).get("control_plane"))


def identity(name: str | None, address: str | None, service_cidr: str | None = None) -> tuple[str, network.Interface]:
    """The node's name and interface, for the families of the Services. A member keeps those that it registered with."""
    return _name(name), _interface(address, service_cidr)


def _name(name: str | None) -> str:
    own = kubeadm.node_name()
    if kubeadm.is_member() and name and name != own:
        raise PortsideError(f"node_name cannot change from {own} to {name} in a running cluster. Reset the node.")
    with about("this host's name cannot serve as node_name"):
        return name or addresses.node_name(own)


def _interface(address: str | None, service_cidr: str | None) -> network.Interface:
    own_address = kubeadm.kubelet_flag("node-ip")
    own = addresses.by_family(own_address)
    if own and not all(
        addresses.within(own.get(key, ""), [each]) for key, each in addresses.by_family(address).items()
    ):
        raise PortsideError(
            f"node_address cannot change from {own_address} to {address} in a running cluster. Reset the node."
        )
    families = () if kubeadm.is_member() else [*addresses.by_family(service_cidr)]
    return network.node_interface(own_address or address, families)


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
