"""Check the inventory's networks, node addresses, node names and API endpoint, without contacting a host."""

from __future__ import annotations

from collections import Counter, defaultdict
from contextlib import suppress
from ipaddress import ip_network
from pathlib import Path

from ....module_utils._addons import registry
from ....module_utils._model.base import addresses
from ....module_utils._model.base.addresses import as_address, by_family, within
from ....module_utils._model.base.errors import PREFIX
from ....module_utils._model.control_plane import floating
from ....module_utils._model.control_plane.flags import Flags
from ....module_utils._model.kubeadm import address_plan
from ....module_utils._model.proxy import proxy
from ..inventory import Inventory
from ..problems import Problems, first_few

_VIP, _ENDPOINT = f"{PREFIX}control_plane_vip", f"{PREFIX}control_plane_endpoint"
_SHARED_BY = {"control_plane_vip": "control planes", "ingress_vip": "ingress's nodes"}
_USUAL_MAX_PODS = 110


def check(inventory: Inventory, manager_flags: Flags) -> None:
    """Add every problem and warning about addresses to the inventory's problems."""
    cluster, problems = inventory.cluster, inventory.problems
    pods, services = cluster["pod_cidr"], cluster["service_cidr"]
    # An adopted cluster runs with the networks that it has. A first build checks them again.
    report = problems.warn if inventory.may_be_adopted else problems.add
    for sentence in address_plan.problems(pods, services, manager_flags, len(inventory.hosts)):
        report(sentence)
    _check_room_for_pods(inventory, manager_flags)
    taken = {} if inventory.may_be_adopted else address_plan.named(pods, services)
    if cluster["node_cidrs"]:
        _check_node_cidrs(inventory, taken)
    _check_node_addresses(inventory, taken)
    _check_distinct(inventory)
    _check_endpoint(inventory, taken)
    urls = {(name, own[name]) for own in inventory.hosts.values() for name in ("http_proxy", "https_proxy")}
    proxies = sorted((name, proxy.parse(url).host) for name, url in urls if url)
    for name in filter(cluster.get, _SHARED_BY):
        _check_floating(inventory, name, taken, [host for _, host in proxies])
    if cluster["ingress_vip"] and cluster["ingress"] != "none":
        _check_ingress_vip(inventory)
    for name, host in proxies:
        for network in _containing(taken, host):
            problems.warn(f"{network} contains {PREFIX}{name} {host}, which nodes may lose. Choose an unused network.")


def _containing(networks: dict[str, str], address: str) -> list[str]:
    """The names of the networks that contain the address."""
    return [name for name, cidr in networks.items() if within(address, [cidr])]


def _check_room_for_pods(inventory: Inventory, manager_flags: Flags) -> None:
    """Refuse nodes without the subnet that the CNI needs, and warn of an IPv4 one that is smaller than maxPods."""
    length = address_plan.node_prefix_length(4, manager_flags)
    cluster, problems = inventory.cluster, inventory.problems
    shared = cluster["kubelet_config"].get("maxPods") or _USUAL_MAX_PODS
    most = max(own["node_kubelet_config"].get("maxPods") or shared for own in inventory.hosts.values())
    name = "kubelet_config" if most == shared else "node_kubelet_config"
    network = registry.POD_NETWORKS.get(cluster["cni"])
    if not network or not network.uses_node_subnets:
        return
    if manager_flags.get("allocate-node-cidrs", [""])[-1] == "false":
        problems.add(
            f"{PREFIX}controller_manager_args: with allocate-node-cidrs false, no node gets the subnet that "
            f"{PREFIX}cni {cluster['cni']} takes its pods' addresses from. Remove it."
        )
    if 4 in by_family(cluster["pod_cidr"]) and length and length <= 30 and (room := 2 ** (32 - length) - 3) < most:
        problems.warn(
            f"A node's /{length} of {PREFIX}pod_cidr has addresses for {room} pods, and its kubelet takes {most}. "
            f"Lower maxPods in {PREFIX}{name}, or the controller manager's node-cidr-mask-size-ipv4."
        )


def _check_overlap(name: str, cidr: str, taken: dict[str, str], problems: Problems) -> None:
    """Refuse a network that overlaps the pods' or the Services', which `taken` has by name.

    One that encloses them is only a warning, as all its nodes may lie outside them.
    """
    for network, other in taken.items():
        if address_plan.overlaps(cidr, other):
            report = problems.warn if ip_network(cidr).prefixlen < ip_network(other).prefixlen else problems.add
            report(f"{PREFIX}{name} {cidr} overlaps {network}. Choose an unused network for that.")


def _check_node_cidrs(inventory: Inventory, taken: dict[str, str]) -> None:
    listed, count, problems = inventory.cluster["node_cidrs"], len(inventory.hosts), inventory.problems
    for cidr in listed:
        _check_overlap("node_cidrs", cidr, taken, problems)
    for family in by_family(inventory.cluster["service_cidr"]):
        own = [cidr for cidr in listed if addresses.family(cidr) == family]
        if not own:
            problems.add(f"{PREFIX}node_cidrs has no IPv{family} network, and {PREFIX}service_cidr has one. Add it.")
        elif sum(ip_network(cidr).num_addresses for cidr in own) < count:
            problems.add(f"{PREFIX}node_cidrs {first_few(own)} has too few addresses for {count} nodes. Widen it.")


def _check_node_addresses(inventory: Inventory, taken: dict[str, str]) -> None:
    cluster, problems = inventory.cluster, inventory.problems
    families = by_family(cluster["service_cidr"])
    users: dict[str, list[str]] = defaultdict(list)
    for host, own in inventory.hosts.items():
        for each in by_family(own["node_address"]).values():
            users[each].append(host)
        if (reached_at := inventory.routes[host][0]) in users:
            continue
        for network in _containing(taken, reached_at):
            problems.warn(
                f"its ansible_host {reached_at} is in {network}. "
                "portside.k8s.site will refuse it if that is the node's address. Choose an unused network.",
                host,
            )
    for each, hosts in users.items():
        found = Problems()
        _check_overlap("node_address", each, taken, found)
        if addresses.family(each) not in families:
            found.add(
                f"{PREFIX}node_address {each} has an address family that {PREFIX}service_cidr does not have. "
                f"Remove it, or give {PREFIX}pod_cidr and {PREFIX}service_cidr that family."
            )
        elif cluster["node_cidrs"] and not any(address_plan.overlaps(each, cidr) for cidr in cluster["node_cidrs"]):
            found.add(f"{PREFIX}node_address {each} is outside {PREFIX}node_cidrs. Add its network there.")
        if len(hosts) > ip_network(each).num_addresses:
            cause = "has too few addresses for" if "/" in each else "is given to"
            found.add(f"{PREFIX}node_address {each} {cause} {len(hosts)} hosts. Give each its own, or a wider CIDR.")
        problems.take(found, hosts)


def _check_distinct(inventory: Inventory) -> None:
    """Refuse hosts that share a node name, or that are one machine."""
    problems, names = inventory.problems, Counter(own["node_name"] for own in inventory.hosts.values())
    for host, own in inventory.hosts.items():
        if (name := own["node_name"]) and names[name] > 1:
            problems.add(f'{PREFIX}node_name "{name}" is given to {names[name]} hosts. Give each its own.', host)
    routes = {host: (target, port or "22", *rest) for host, (target, port, *rest) in inventory.routes.items()}
    machines = Counter(routes[host] for host in inventory.hosts)
    for host in inventory.hosts:
        target, _, _, connection, *_ = routes[host]
        # Other connection plugins find a machine by other variables, and a loopback address may be a tunnel.
        is_clear = connection.rpartition(".")[2] in ("", "ssh") and not target.startswith(("127.", "localhost", "::1"))
        if is_clear and (count := machines[routes[host]]) > 1:
            problems.add(
                f"ansible_host {target} is that of {count} hosts, and a machine is one node. Give each its own.", host
            )


def _hosts_with(inventory: Inventory, address: str) -> list[str]:
    """The hosts, nodes or not, whose ansible_host or node_address is this address."""

    def has(host: str) -> bool:
        own = inventory.hosts[host]["node_address"] if host in inventory.hosts else None
        return address in (*by_family(own).values(), str(as_address(inventory.routes[host][0])))

    return list(filter(has, inventory.routes))


def _check_endpoint(inventory: Inventory, taken: dict[str, str]) -> None:
    cluster, problems, count = inventory.cluster, inventory.problems, len(inventory.control_planes)
    if not cluster["control_plane_endpoint"]:
        if count > 1 and not cluster["control_plane_vip"]:
            problems.add(
                f"The group control_plane has {count} hosts, which need one address. "
                f"Set {_ENDPOINT} to your load balancer, or {_VIP} to a free address."
            )
        return
    host = addresses.split_host_port(cluster["control_plane_endpoint"])[0]
    if len(inventory.hosts) > 1 and (host == "localhost" or within(host, ["127.0.0.0/8", "::1/128"])):
        problems.warn(f"{_ENDPOINT} is {host}, so each node needs a load balancer of its own there. Is that meant?")
    if not as_address(host):
        return
    # It works until a pod or a Service gets that address. A built cluster can change neither, so it is only warned.
    report = problems.warn if Path(cluster["artifacts_dir"], "cluster.json").is_file() else problems.add
    for network in _containing(taken, host):
        report(f"{network} contains {_ENDPOINT} {host}. Choose an unused network.")
    if cluster["control_plane_vip"] not in (None, host):
        problems.add(f"{_ENDPOINT} is {host}, but {_VIP} is {cluster['control_plane_vip']}. Keep one, or use a name.")
    owners = _hosts_with(inventory, host)
    if owners and owners[0] in inventory.hosts and set(owners).isdisjoint(inventory.control_planes):
        problems.warn(f"{_ENDPOINT} {host} is the worker {owners[0]}, which needs a load balancer then. Is that meant?")
    if count > 1 and set(owners) & set(inventory.control_planes):
        problems.warn(f"{_ENDPOINT} {host} is {owners[0]} itself, so the API fails with that host. Use {_VIP}.")


def _check_floating(inventory: Inventory, setting: str, taken: dict[str, str], proxy_hosts: list[str]) -> None:
    """Refuse a floating address that is in use, or that lies outside the subnet of the nodes that share it."""
    cluster, problems = inventory.cluster, inventory.problems
    address, sharing = cluster[setting], _SHARED_BY[setting]
    family, subject = addresses.family(address), f"{PREFIX}{setting} {address}"
    for host in _hosts_with(inventory, address):
        problems.add(f"{subject} is taken: it is this host's own address. Choose a free one.", host)
    if as_address(address) in map(as_address, proxy_hosts):
        problems.add(f"{subject} is taken: it is the proxy's address. Choose a free one.")
    for network in _containing(taken, address):
        problems.add(f"{subject} is in {network}. Choose a free address beside the {sharing}' own.")
    if family not in by_family(cluster["service_cidr"]):
        problems.add(f"{subject} has an address family that {PREFIX}service_cidr does not have. Choose another.")
        return
    hosts = inventory.control_planes if setting == "control_plane_vip" else []
    own = {by_family(inventory.hosts[host]["node_address"]).get(family, "") for host in hosts}
    places = {f"node_address {cidr}": [cidr] for cidr in sorted(own) if "/" in cidr}
    for name, cidrs in {**places, **({"node_cidrs": cluster["node_cidrs"]} if cluster["node_cidrs"] else {})}.items():
        around = [cidr for cidr in cidrs if within(address, [cidr])]
        if not around:
            problems.add(f"{subject} is outside {PREFIX}{name}. It floats within the {sharing}' subnet.")
        elif all(addresses.is_edge(address, cidr) for cidr in around):
            problems.add(f"{subject} is the first or last address of {PREFIX}{name}. Choose a free one between them.")


def _check_ingress_vip(inventory: Inventory) -> None:
    """Refuse an address that the API's is in the way of, or on which kube-proxy would not answer."""
    cluster, problems = inventory.cluster, inventory.problems
    address, other = cluster["ingress_vip"], cluster["control_plane_vip"]
    subject, endpoint = f"{PREFIX}ingress_vip {address}", cluster["control_plane_endpoint"]
    if address in (other, endpoint and addresses.split_host_port(endpoint)[0]):
        problems.add(f"{subject} is the API's address, which follows the API servers. Choose another free one.")
    elif other and floating.router_id(other) == floating.router_id(address):
        problems.add(f"{subject} has the same VRRP router ID as {_VIP}. Choose one that is no multiple of 255 away.")
    mode, listed = (cluster["kube_proxy_config"].get(name) for name in ("mode", "nodePortAddresses"))
    if cluster["ingress_mode"] == "node_port" and mode == "ipvs":
        problems.add(
            f"{subject}: in mode ipvs, kube-proxy is slow to notice a new address. Set {PREFIX}ingress_mode: host_port."
        )
    elif cluster["ingress_mode"] == "node_port" and (listed or mode == "nftables"):
        with suppress(ValueError, TypeError):  # named elsewhere
            if not within(address, [each for each in listed or [] if each != "primary"]):
                problems.add(
                    f"{subject} would have no node ports. Add its subnet to nodePortAddresses in "
                    f"{PREFIX}kube_proxy_config, or set {PREFIX}ingress_mode: host_port."
                )
