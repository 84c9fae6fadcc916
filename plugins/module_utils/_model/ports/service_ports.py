"""The node ports of Services: who holds which, and which a new version of a Service inherits."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Set

from ..base.values import Json, dig
from . import placeholders

_HEALTH_CHECK = "healthCheckNodePort"
# From the surest sign that two entries are the same port to the weakest.
_MATCH_BY: tuple[Callable[[Json], object], ...] = (
    lambda entry: entry.get("port"),
    lambda entry: entry.get("name", ""),
    lambda entry: entry.get("targetPort", entry.get("port")),
)


def is_service(item: Json) -> bool:
    return (item["apiVersion"], item["kind"]) == ("v1", "Service")


def has_node_ports(item: Json) -> bool:
    """Whether it is a NodePort or LoadBalancer Service. A malformed one is left for the API server to refuse."""
    entries = dig(item, "spec", "ports")
    is_exposed = is_service(item) and dig(item, "spec", "type") in ("NodePort", "LoadBalancer")
    return is_exposed and isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)


def name(service: Json) -> str:
    """NAMESPACE/NAME."""
    return "{namespace}/{name}".format(**service["metadata"])


def numbers(service: Json) -> set[int]:
    """A Service's node ports, with that of its health check."""
    held = [entry.get("nodePort") for entry in dig(service, "spec", "ports", default=[])]
    return {number for number in (*held, dig(service, "spec", _HEALTH_CHECK)) if number and isinstance(number, int)}


def holders(services: Iterable[Json]) -> dict[int, str]:
    """For each node port, the name of the Service that has it."""
    return {number: name(service) for service in services for number in numbers(service)}


def is_placeholder(holder: str) -> bool:
    """Whether a Service of that name is in the placeholders' namespace."""
    return holder.startswith(f"{placeholders.NAMESPACE}/")


def holder_text(holder: str) -> str:
    """The Service that holds a port, for a message."""
    if is_placeholder(holder):
        return f"the placeholder Service {holder}, as the port is reserved or not in node_port_range"
    return f"Service {holder}"


def listed(services: Iterable[Json]) -> list[Json]:
    """An entry for each node port in use, for cluster_info. Placeholders are left out."""
    found = []
    for service in (each for each in services if not placeholders.is_one(each)):
        owner = {"namespace": service["metadata"]["namespace"], "service": service["metadata"]["name"]}
        check = {"nodePort": dig(service, "spec", _HEALTH_CHECK)}
        found += [
            {
                **owner,
                "name": entry.get("name", ""),
                "protocol": _protocol(entry),
                "node_port": entry["nodePort"],
                "health_check": entry is check,
            }
            for entry in (*dig(service, "spec", "ports", default=[]), check)
            if entry.get("nodePort")
        ]
    return sorted(found, key=lambda entry: (entry["node_port"], entry["protocol"]))


def ports_only(service: Json) -> Json:
    """As much of a Service as `inheriting` reads of an earlier one."""
    return {"spec": {key: service["spec"][key] for key in ("ports", _HEALTH_CHECK) if key in service["spec"]}}


def with_earlier_ports(wanted: Json, earlier: Json, unavailable: Set[int] = frozenset()) -> Json:
    """The wanted Service, in which each port without a nodePort gets the one that it had in `earlier`.

    Kubernetes itself matches ports by name alone.
    """
    result = copy.deepcopy(wanted)
    spec, taken = result["spec"], numbers(wanted) | unavailable
    unassigned = [entry for entry in spec["ports"] if not entry.get("nodePort")]
    spare = [
        entry for entry in dig(earlier, "spec", "ports", default=[]) if entry.get("nodePort") not in {None, *taken}
    ]

    def assign(key_of: Callable[[Json], object]) -> None:
        by_key = {repr((key_of(entry), _protocol(entry))): entry for entry in spare}
        for port in list(unassigned):
            if found := by_key.pop(repr((key_of(port), _protocol(port))), None):
                port["nodePort"] = found["nodePort"]
                unassigned.remove(port)
                spare.remove(found)

    for key_of in _MATCH_BY:
        assign(key_of)
    if len(unassigned) == len(spare) == 1:
        assign(lambda _: None)
    check = dig(earlier, "spec", _HEALTH_CHECK)
    has_check = (spec["type"], spec.get("externalTrafficPolicy")) == ("LoadBalancer", "Local")
    if has_check and check and check not in taken:
        spec[_HEALTH_CHECK] = spec.get(_HEALTH_CHECK) or check
    return result


def for_dry_run(wanted: Json, live: Json) -> Json:
    """The Service as a dry run can create it while the old one still has its name, address and ports."""
    result = copy.deepcopy(wanted)
    result["metadata"]["name"] = "portside-rehearsal"
    spec, ports, addresses = result["spec"], numbers(live), {*dig(live, "spec", "clusterIPs", default=[])} - {"None"}
    for holder, key in (*((entry, "nodePort") for entry in spec.get("ports") or []), (spec, _HEALTH_CHECK)):
        if holder.get(key) in ports:
            del holder[key]
    if addresses & {spec.get("clusterIP"), *(spec.get("clusterIPs") or [])}:
        spec.update(clusterIP=None, clusterIPs=None)
    return result


def _protocol(entry: Json) -> str:
    return str(entry.get("protocol") or "TCP")
