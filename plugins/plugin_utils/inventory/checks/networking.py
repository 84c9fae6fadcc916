"""The settings for the pod network, node ports and the ingress, checked against each other and against the hosts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from ipaddress import ip_network

from ....module_utils._addons import registry
from ....module_utils._addons.description import AddOn
from ....module_utils._addons.gateway_api import description as gateway_api
from ....module_utils._addons.traefik import manifest as traefik
from ....module_utils._addons.traefik import options as ingress
from ....module_utils._addons.traefik import pod_limits, services
from ....module_utils._model.base import addresses
from ....module_utils._model.base.errors import NEW_CLUSTER, PREFIX, as_variables
from ....module_utils._model.base.values import Json, dig
from ....module_utils._model.health.facts import Facts, NodeFacts
from ....module_utils._model.kubeadm import address_plan
from ....module_utils._model.node import labels_and_taints
from ....module_utils._model.ports import placeholders, ports
from .. import manifests
from ..inventory import Inventory
from ..problems import Problems
from ..settings import SETTINGS

_LEAST_IPV6_MTU = 1280


def public_ports(cluster: Json) -> list[int]:
    """The numbers of all the ingress's ports. A node port has one number for both protocols."""
    return list({**published(cluster, "tcp"), **published(cluster, "udp")})


def published(cluster: Json, protocol: str) -> dict[int, str]:
    """The ingress's ports of one protocol, each with its setting. HTTP and HTTPS come first."""
    web = {cluster[name]: name for name in ("ingress_http_port", "ingress_https_port") if protocol == "tcp"}
    name = f"ingress_{protocol}_services"
    return {**web, **dict.fromkeys(map(int, cluster[name]), name)} if cluster["ingress"] == "traefik" else {}


def default_range(cluster: Json) -> str:
    """The node port range where the user sets none. In node_port mode it reaches down to the ingress's ports."""
    needed = _ingress_node_ports(cluster)
    return f"{min(needed)}-{max(*needed, 32767)}" if needed else ports.DEFAULT_RANGE


def reserved_ports(inventory: Inventory) -> list[int]:
    """The ports that no Service may get: the user's, those of SSH, and the add-ons' health ports."""
    cluster = inventory.cluster
    of_add_ons = [port for each in registry.chosen(cluster) for port in each.health_ports]
    of_add_ons += [int(port) for _, port in registry.further_ports(cluster)]
    needed = {*inventory.ssh_ports, *of_add_ons} - {*ports.CLUSTER_PORTS}
    return sorted({*cluster["node_port_reserved"], *(needed - set(public_ports(cluster)))})


def check(inventory: Inventory) -> None:
    """Check the settings for the pod network, node ports and the ingress against each other."""
    cluster, problems = inventory.cluster, inventory.problems
    _check_cni(cluster, problems)
    _check_ports(cluster, problems)
    own = {name.removeprefix("ingress_"): value for name, value in cluster.items() if name.startswith("ingress_")}
    with problems.catching(), as_variables(f"{PREFIX}ingress_"):
        is_proxied = traefik.NAME in cluster["proxy_components"]
        ingress.settings({**own, "version": cluster["versions"]["traefik"], "proxied": is_proxied})
    if cluster["ingress"] == "traefik":
        _check_ingress(inventory)
        _check_further_ports(inventory)
    if cluster["ingress"] == "none":
        for name in own:
            if own[name] != SETTINGS[f"ingress_{name}"].default:
                problems.warn(f"{PREFIX}ingress_{name} is not used, as {PREFIX}ingress is none.")
    elif own["gateway_api"] and own["redirect_https"] and not own["default_certificate"]:
        problems.warn(f"HTTPRoutes are redirected to HTTPS, where they need {PREFIX}ingress_default_certificate.")


def check_hosts(inventory: Inventory, facts: Facts, problems: Problems) -> None:
    """Check those settings against the hosts' addresses, running pod network and ports in use."""
    cluster, first = inventory.cluster, facts[inventory.control_plane]
    node_addresses = [address for own in facts.values() for address in own["addresses"]]
    report = problems.warn if inventory.may_be_adopted and first["ca_cert_hash"] else problems.add
    for sentence in address_plan.node_address_problems(cluster["pod_cidr"], cluster["service_cidr"], node_addresses):
        report(sentence)
    chosen = registry.chosen(cluster)
    taken = {str(port): name for port, name in published(cluster, "tcp").items()}
    taken |= {f"{port}/udp": name for port, name in published(cluster, "udp").items()}
    for host, own in facts.items():
        for address, network in zip(own["addresses"], own["networks"]):
            if cluster["node_cidrs"] and not addresses.within(address, cluster["node_cidrs"]):
                problems.add(f"{PREFIX}node_cidrs does not hold its network {network}. Add it.", host)
        check_same_cni(cluster, own, first, problems)
        for add_on in chosen:
            problems.extend(_of_network(add_on, cluster, own, first), host=host)
        if shortage := ports.source_port_shortage(cluster["node_port_range"], **own["source_ports"]):
            problems.add(f"{PREFIX}node_port_range: {shortage}", host)
        takes_ports = cluster["ingress_mode"] == traefik.NODE_PORT or runs_ingress(inventory, host, own, first)
        if takes_ports:
            for port, name in taken.items():
                if (program := own["listeners"].get(port)) is not None:
                    problems.add(
                        f"port {port} is in use by {program or 'another program'}, and the ingress would take its "
                        f"traffic. Stop that program, or change {PREFIX}{name}.",
                        host,
                    )


def _of_network(add_on: AddOn, cluster: Json, own: NodeFacts, first: NodeFacts) -> Iterator[str]:
    """A sentence for each reason why this pod network cannot work on that host."""
    if not (network := add_on.network):
        return
    is_apart = first["networks"] and not all(addresses.within(each, first["networks"]) for each in own["addresses"])
    if network.needs_one_subnet and is_apart:
        wanted = " and ".join(first["networks"])
        if add_on.name == "flannel":
            yield f"{PREFIX}flannel_backend {cluster['flannel_backend']} needs every node in {wanted}. Choose vxlan."
        else:
            yield f'{PREFIX}cni "{add_on.name}" needs every node in {wanted}. Choose flannel.'
    if own["mtu"] and (cluster["cni_mtu"] or 0) > (most := own["mtu"] - network.overhead):
        yield (
            f"{PREFIX}cni_mtu is {cluster['cni_mtu']}, and with the MTU {own['mtu']} of its interface, "
            f"{add_on.title} passes at most {most}. Write that, or less."
        )
    if own["role"] and (reason := add_on.refuses_change(cluster, own["leftovers"]["interfaces"])):
        yield reason


def check_same_cni(cluster: Json, own: NodeFacts, first: NodeFacts, problems: Problems) -> None:
    """Refuse another pod network than the one that runs. `first` has the acting control plane's facts."""
    if running := _other_cni(cluster["cni"], own, first["cluster_cni"]):
        problems.add(f"{PREFIX}cni cannot change from {running} on a running cluster. Set it back. {NEW_CLUSTER}")


def _ingress_node_ports(cluster: Json) -> list[int]:
    return public_ports(cluster) if cluster["ingress_mode"] == traefik.NODE_PORT else []


def _check_ingress(inventory: Inventory) -> None:
    """Refuse Traefik's flags that its pod cannot follow, and warn of a node selector that no host's labels match."""
    cluster, problems = inventory.cluster, inventory.problems
    objects = manifests.known_objects(inventory.objects["manifests"])
    settings = traefik.Settings(
        image="",
        gateway_api=cluster["ingress_gateway_api"],
        extra_args=cluster["ingress_extra_args"],
        services=services.published(cluster, prefix="ingress_"),
        is_proxied=traefik.NAME in cluster["proxy_components"],
    )
    for sentence, is_sure in pod_limits.findings(settings, objects):
        (problems.add if is_sure else problems.warn)(f"{PREFIX}ingress_extra_args: {sentence}")
    if cluster["ingress_gateway_api"] and (reason := gateway_api.too_old(cluster["versions"])):
        problems.add(f"{PREFIX}versions: {reason}")
    # The kubelet and kubeadm set labels too.
    wanted = {key: value for key, value in cluster["ingress_node_selector"].items() if "kubernetes.io/" not in key}
    if not any(wanted.items() <= own["node_labels"].items() for own in inventory.hosts.values()):
        problems.warn(
            f"{PREFIX}ingress_node_selector matches no host's {PREFIX}node_labels, so the ingress may run nowhere. "
            f"Give a host {', '.join(f'{key}={value}' for key, value in wanted.items())}."
        )


def _check_further_ports(inventory: Inventory) -> None:
    """Refuse a public port that SSH or an add-on has."""
    cluster = inventory.cluster
    holders = {("tcp", str(port)): "SSH" for port in inventory.ssh_ports}
    for each in registry.chosen(cluster):
        holders |= dict.fromkeys(
            [*each.ports_between_nodes, *(("tcp", str(port)) for port in each.health_ports)], each.title
        )
    for protocol in services.PROTOCOLS:
        for port in cluster[f"ingress_{protocol}_services"]:
            if holder := holders.get((protocol, port)):
                inventory.problems.add(
                    f"{PREFIX}ingress_{protocol}_services: {port} is the port of {holder}. Choose another."
                )


def _check_cni(cluster: Json, problems: Problems) -> None:
    if cluster["cni"] == "flannel" and list(addresses.by_family(cluster["service_cidr"])) == [6, 4]:
        problems.add(
            f"{PREFIX}cni flannel finds its interface by the IPv4 address. Put IPv4 first in {PREFIX}service_cidr."
        )
    if cluster["cni"] in registry.POD_NETWORKS and dig(cluster["cluster_config"], "proxy", "disabled"):
        problems.add(
            f"{PREFIX}cluster_config has proxy.disabled, and with {PREFIX}cni {cluster['cni']} no Service works "
            f"without kube-proxy. Remove that, or bring a network that replaces it, with {PREFIX}cni: manifests."
        )
    if cluster["cni_mtu"] and cluster["cni"] not in registry.POD_NETWORKS:
        problems.add(f"{PREFIX}cni_mtu would be ignored with {PREFIX}cni {cluster['cni']}. Set it in your own network.")
    if 6 in addresses.by_family(cluster["pod_cidr"]) and (cluster["cni_mtu"] or _LEAST_IPV6_MTU) < _LEAST_IPV6_MTU:
        problems.add(f"{PREFIX}cni_mtu is {cluster['cni_mtu']}, and IPv6 needs {_LEAST_IPV6_MTU}. Write that, or more.")
    if cluster["cni"] != "flannel" and cluster["flannel_backend"] != SETTINGS["flannel_backend"].default:
        problems.add(f"{PREFIX}flannel_backend would be ignored with {PREFIX}cni {cluster['cni']}. Remove it.")
    if cluster["cni"] == "manifests" and not cluster["cni_manifests"]:
        problems.add(f'{PREFIX}cni is "manifests", and {PREFIX}cni_manifests is empty. List them, or choose none.')
    if cluster["cni"] != "manifests" and cluster["cni_manifests"]:
        problems.add(f'{PREFIX}cni_manifests would be ignored. Set {PREFIX}cni to "manifests", or remove them.')


def _check_ports(cluster: Json, problems: Problems) -> None:
    allowed = cluster["node_port_range"]
    if shortage := ports.source_port_shortage(allowed, ports.WIDEST_SOURCE_PORTS):
        problems.add(f"{PREFIX}node_port_range: even at its widest, {shortage}")
    elif shortage := ports.source_port_shortage(allowed, ports.USUAL_SOURCE_PORTS):
        problems.warn(f"{PREFIX}node_port_range: a host with Linux's default will be refused, as {shortage}")
    if pair := re.fullmatch(r"([0-9]+),([0-9]{5})", allowed):
        problems.warn(f"{PREFIX}node_port_range {allowed} allows only these two ports. A range is {pair[1]}-{pair[2]}.")
    if (
        "," in allowed
        and not _ingress_node_ports(cluster)
        and (held := ports.port_set(allowed) & {*public_ports(cluster)})
    ):
        problems.warn(
            f"{PREFIX}node_port_range lists {ports.text(held)}, which the ingress holds, so no Service can get it. "
            f"Take it out, or set {PREFIX}ingress_mode: node_port or {PREFIX}ingress: none."
        )
    if "," in allowed:
        count = len(placeholders.services(placeholders.to_hold(allowed, set(cluster["node_port_reserved"]))))
        for cidr in addresses.by_family(cluster["service_cidr"]).values():
            # Two addresses are never allocated, and the API server and CoreDNS have one each.
            if ip_network(cidr).num_addresses - 4 < count:
                problems.add(
                    f"{PREFIX}node_port_range {allowed} needs {count} placeholder Services, and {PREFIX}service_cidr "
                    f"{cidr} has too few addresses for them. Widen that, or give one plain range."
                )
    usable = ports.port_set(allowed) - {*cluster["node_port_reserved"], *ports.CLUSTER_PORTS, *registry.PORTS}
    if not usable:
        problems.add(f"{PREFIX}node_port_range {allowed} has no port that is not reserved. Widen it.")
    for port in _ingress_node_ports(cluster):
        if port not in ports.port_set(allowed):
            problems.add(
                f"{PREFIX}node_port_range {allowed} leaves out {port}, which the ingress needs in node_port mode. "
                f"Add it, remove the range, or set {PREFIX}ingress_mode: host_port."
            )
        elif port not in usable:
            problems.add(f"The ingress needs the node port {port}, and {PREFIX}node_port_reserved or the CNI has it.")


def _other_cni(wanted: str, own: NodeFacts, recorded: str | None) -> str | None:
    """What the cluster runs in place of the wanted CNI. `recorded` is None where the cluster could not be asked."""
    if recorded:
        # With "none", it may have come from a module in the user's own play. Ours must route to each new node.
        return None if recorded == wanted or (wanted == "none" and recorded != "bridge") else recorded
    if not own["role"] or own["cni"] == wanted or not own["cni_file"]:
        return None
    # These two may have brought any network but our bridge.
    is_possible = own["cni"] != "bridge" and (wanted == "none" or (wanted == "manifests" and recorded is None))
    return None if is_possible else own["cni"] or f"the network in /etc/cni/net.d/{own['cni_file']}"


def runs_ingress(inventory: Inventory, host: str, own: NodeFacts, first: NodeFacts) -> bool:
    """Whether the ingress's selector matches the labels that the host has or gets."""
    built_in = {"kubernetes.io/hostname": own["name"], "kubernetes.io/os": "linux"}
    role = {labels_and_taints.CONTROL_PLANE: ""} if host in inventory.control_planes else {}
    labels = {**built_in, **first["node_labels"].get(own["name"], {}), **inventory.hosts[host]["node_labels"], **role}
    selector: Json = inventory.cluster["ingress_node_selector"]
    return selector.items() <= labels.items()
