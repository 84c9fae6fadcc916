"""What only the host can tell: its name, its address and the cluster that it is in."""

from __future__ import annotations

import time
from contextlib import suppress

from ..._addons.description import CNI
from ..._host.control_plane import keepalived
from ..._host.control_plane.keepalived import has_floating_address
from ..._host.kube import key_pair
from ..._host.kube.kubectl import ADMIN_KUBECONFIG, Kubectl
from ..._host.kubeadm import ca, claims, kubeadm
from ..._host.node import cni_files, resolver, this_node, used_host
from ..._host.system import commands, files, machine, network, processes, state, system_python
from ..._model.base import addresses, masking
from ..._model.base.errors import PREFIX, PortsideError, as_variables, collecting, refuse
from ..._model.base.values import Json, digest, option
from ..._model.control_plane import floating
from ..._model.firewall.openings import KUBELET_PORT
from ..._model.health.facts import Addresses, ReportedFacts
from ..._model.ports import ports
from ..kube import add_on
from ..membership import node_clear
from ..node import containerd, swap
from ..plan import Options, Plan
from ..ports import source_ports
from ..proxy import node_proxy
from . import cluster_facts


def plan(options: Options) -> Plan:
    now, problems = time.time(), list[str]()
    name, interface = "", None
    wanted_name = option(options, "node_name", addresses.node_name)
    address = option(options, "node_address", addresses.node_address)
    service_cidr = option(options, "service_cidr", addresses.cluster_cidr)
    prefix = PREFIX if options["report_problems"] else ""  # the roles ask, and their user has set variables
    with collecting(problems), as_variables(prefix):
        name = this_node.checked_name(wanted_name)
    with collecting(problems), as_variables(prefix):
        interface = this_node.interface(address, service_cidr)
    if not options["report_problems"]:
        refuse(problems)
    own = interface.per_family if interface else []
    every = [each for family in (4, 6) for each in network.interfaces(family)]
    endpoint = option(options, "control_plane_endpoint", addresses.endpoint)
    families = [addresses.family(each.address) for each in own]
    serving = bool(processes.named("kube-apiserver") and commands.find("kubeadm") and commands.find("kubectl"))
    answers = serving and (kubectl := Kubectl()).has_cluster and not kubectl.why_not_ready()
    resumed = ports.CLUSTER_PROGRAMS if this_node.is_joining_control_planes() else ()
    vip = option(options, "control_plane_vip", addresses.floating_address)
    ingress_vip = option(options, "ingress_vip", addresses.floating_address)
    has_cluster = this_node.role() or this_node.is_joining_control_planes()
    facts: ReportedFacts = {
        **cluster_facts.gather(kubectl if answers else None, options["node_labels"]),
        "problems": problems,
        "time": now,
        "registered_name": kubeadm.node_name() if kubeadm.is_member() else None,
        "once_cleared": _as_blank_host(name or wanted_name, address, service_cidr) if problems else None,
        "has_run_kubeadm": node_clear.has_run_kubeadm(),
        "is_prepared": files.exists(state.FOLDER),
        "lacks_yaml": kubeadm.is_member() and not system_python.has_yaml(),
        "machine": machine.facts(options["kernel_modules"]),
        "setup": used_host.setup(options["sysctls"]),
        "leftovers": used_host.leftovers(options["etcd_folder"]),
        "name": name,
        **_addresses(own),
        "all_addresses": [each.address for each in every],
        "other_networks": [[each.name, each.network] for each in every if each.name not in {one.name for one in own}],
        "is_joining": state.load(state.JOIN) is not None,
        "has_vip": has_floating_address(),
        "vip_answers": bool(
            vip and not has_floating_address() and not network.why_unreachable(vip, addresses.API_PORT)
        ),
        "ingress_vip": (shared := keepalived.address_of(floating.INGRESS)),
        "ingress_vip_answers": bool(
            ingress_vip and ingress_vip != shared and not network.why_unreachable(ingress_vip, KUBELET_PORT)
        ),
        "role": this_node.role(),
        "ca_cert_hash": kubeadm.ca_hash() if has_cluster else None,
        "cluster_id": ca.cluster_id() if has_cluster else None,
        "ca_certificate": ca.certificate(),
        "kubeconfig_digest": digest(files.read(ADMIN_KUBECONFIG) or "", 64) if answers else None,
        "fixed": masking.tree(this_node.fixed()),
        "settings_revision": claims.load(claims.SETTINGS_PART).get("revision"),
        "serving": serving,
        "cni": cni_files.known(),
        "cni_file": next((path.name for path in cni_files.paths()), None),
        "cluster_cni": _cluster_cni(kubectl) if answers else None,
        "ingress_certificate": key_pair.in_use(kubectl) if answers else None,
        "containerd": containerd.origin(),
        "resolves_only_on_loopback": bool(own) and resolver.answers_only_on_loopback(own[0].address),
        "swap": swap.devices(),
        "listeners": {
            **{str(each.port): each.program for each in network.listeners() if each.program not in resumed},
            **network.udp_listeners(),
        },
        "source_ports": source_ports.facts(),
        "cluster_no_proxy": node_proxy.stored().cluster_no_proxy,
        "endpoint_addresses": network.resolve(addresses.split_host_port(endpoint)[0], families) if endpoint else [],
    }
    return Plan(returns={"ansible_facts": {"k8s_node": facts}})


def _addresses(own: list[network.Interface]) -> Addresses:
    return {
        "address": own[0].address if own else "",
        "network": own[0].network if own else "",
        "mac": network.mac(own[0].name) if own else "",
        "mtu": own[0].mtu if own else 0,
        "addresses": [each.address for each in own],
        "networks": [each.network for each in own],
    }


def _as_blank_host(name: str | None, address: str | None, service_cidr: str | None) -> Json | None:
    """The facts that differ once a member has left its cluster, and so may take another name or address."""
    with suppress(PortsideError):
        interface = network.node_interface(address, [*addresses.by_family(service_cidr)])
        if name and kubeadm.is_member():
            return {"name": name, "problems": [], **_addresses(interface.per_family)}
    return None


def _cluster_cni(kubectl: Kubectl) -> str | None:
    """The pod network that we applied to the cluster: "" for none, None if the cluster does not say."""
    with suppress(PortsideError):
        return add_on.recorded(kubectl, CNI)["name"] or ""
    return None
