"""Plan what concerns several nodes together: the endpoint, the floating addresses and etcd's quota."""

from __future__ import annotations

from ...module_utils._model.base import addresses
from ...module_utils._model.base.errors import PREFIX
from ...module_utils._model.base.values import Json
from ...module_utils._model.control_plane import etcd_space
from ...module_utils._model.control_plane.flags import Flags
from ...module_utils._model.health.facts import Facts, NodeFacts
from ...module_utils._model.kubeadm.kubeadm_config import fixed_path
from ..inventory.checks import networking
from ..inventory.inventory import Inventory
from ..inventory.problems import Problems, first_few
from .membership import Roster

ENDPOINT_PATH = fixed_path("control_plane_endpoint")
_VIP = f"{PREFIX}control_plane_vip"


def endpoint(cluster: Json, first: NodeFacts) -> str:
    """The API's HOST:PORT: the setting, else the floating address, else the acting control plane's address."""
    address = cluster["control_plane_vip"] or first["address"]
    return str(cluster["control_plane_endpoint"] or addresses.join_host_port(address, addresses.API_PORT))


def check_floating(inventory: Inventory, facts: Facts, roster: Roster, problems: Problems) -> None:
    """Refuse a floating address that is in use or outside the subnet, and an endpoint that misses it."""
    address, named = inventory.cluster["control_plane_vip"], inventory.cluster["control_plane_endpoint"]
    planes = {host: facts[host] for host in inventory.control_planes if host in facts} if address else {}
    is_new = not roster.unreachable and not any(own["has_vip"] for own in planes.values())
    for host, own in planes.items():
        if own["networks"] and not addresses.within(address, own["networks"]):
            problems.add(f"{_VIP} {address} is outside its subnet {own['network']}. Choose a free address there.", host)
        elif is_new and own["vip_answers"]:
            problems.add(f"{_VIP} {address} is taken: a host answers there. Choose a free one.")
        name, port = addresses.split_host_port(named) if named else (address, addresses.API_PORT)
        if name != address and address not in own["endpoint_addresses"]:
            problems.add(
                f"{PREFIX}control_plane_endpoint {name} does not resolve to {_VIP} {address}. Correct it.", host
            )
        if port != addresses.API_PORT and str(port) not in own["listeners"]:
            problems.add(
                f"{PREFIX}control_plane_endpoint has port {port}, where nothing listens. With {_VIP}, use 6443.", host
            )


def ingress_hosts(inventory: Inventory, facts: Facts, problems: Problems) -> set[str]:
    """The hosts that share the ingress's floating address. Refuses one that is in use, or in none of their subnets."""
    address, subject = inventory.cluster["ingress_vip"], f"{PREFIX}ingress_vip {inventory.cluster['ingress_vip']}"
    if not address or inventory.cluster["ingress"] == "none":
        return set()
    first = facts[inventory.control_plane]
    running = [host for host, own in facts.items() if networking.runs_ingress(inventory, host, own, first)]
    near = {host for host in running if addresses.within(address, _networks_beside(facts[host], address))}
    sees_all = len(facts) == len(inventory.hosts)
    if sees_all and not near:
        where = f"the subnet {facts[running[0]]['network']} of {running[0]}" if running else "the subnet of such a node"
        problems.add(f"{subject} is beside no node that runs the ingress. Choose a free address in {where}.")
    elif far := [host for host in running if host not in near]:
        problems.warn(
            f"{subject} is in no subnet of {first_few(far)}, where the ingress runs too. It never moves there."
        )
    is_new = sees_all and all(own["ingress_vip"] != address for own in facts.values())
    if is_new and any(own["ingress_vip_answers"] for own in facts.values()):
        problems.add(f"{subject} is taken: a host answers there. Choose a free one.")
    return near


def _networks_beside(own: NodeFacts, address: str) -> list[str]:
    """The host's networks, without the address itself, which it may hold."""
    networks = [*own["networks"], *(network for _, network in own["other_networks"])]
    return [each for each in networks if each not in (f"{address}/32", f"{address}/128")]


def hosts_to_move(
    inventory: Inventory, facts: Facts, in_play: list[str], roster: Roster, problems: Problems
) -> list[str]:
    """The nodes that still use a control plane's own address, where the inventory names a stable endpoint."""
    cluster = inventory.cluster
    if not (cluster["control_plane_endpoint"] or cluster["control_plane_vip"]):
        return []
    wanted = endpoint(cluster, facts[roster.acting])
    own_addresses = {address for host in roster.members for address in facts[host]["addresses"]}

    def uses_own_address(host: str) -> bool:
        own = facts[host]
        used = (own["fixed"] or {}).get(ENDPOINT_PATH) if host in roster.members else own["role"] and own["endpoint"]
        return bool(used) and used != wanted and addresses.split_host_port(str(used))[0] in own_addresses

    if any(map(uses_own_address, roster.members)) and roster.absent:
        problems.add(f"The cluster moves to the endpoint {wanted}, which needs {first_few(roster.absent)} in this run.")
    return list(filter(uses_own_address, dict.fromkeys([*in_play, *roster.members])))


def quota_for_full_etcd(flags: Flags, facts: Facts, roster: Roster, problems: Problems) -> str | None:
    """The quota that a full etcd must get before anything else can be stored: "" for the default, None if not full."""
    members = facts[roster.acting]["etcd_members"]
    if not etcd_space.is_full(members):
        return None
    largest, quota = max(members, key=lambda each: each["size"]), etcd_space.quota_of(flags)
    if not etcd_space.has_room(largest["size"], quota):
        problems.add(
            f"etcd is full, and takes no writes (alarm {etcd_space.FULL}). "
            f"{etcd_space.usage(largest, quota)} {etcd_space.advice(largest['size'])}"
        )
    elif roster.absent:
        problems.add(f"etcd is full until every member has room, so this run needs {first_few(roster.absent)}.")
    return flags.get(etcd_space.QUOTA_FLAG, [""])[-1]
