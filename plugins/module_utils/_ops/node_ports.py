"""Which node ports a Service may get: the API server's one range, less those that placeholders hold."""

from __future__ import annotations

from collections.abc import Callable, Collection, Set
from functools import partial

from .._host import commands, records
from .._host.kubectl import APPLY, Kubectl, parse
from .._model import placeholders, ports, service_ports, traefik
from .._model.errors import PortsideError
from .._model.placeholders import NAMESPACE
from .._model.values import Json
from .plan import Plan

_NAMESPACE_SECONDS = 15


def converge(
    result: Plan,
    kubectl: Kubectl,
    rules: Json,
    old_range: str,
    exempt: Collection[str] = (),
    change_server: Callable[[], None] = lambda: None,
) -> None:
    """`rules` has `range`, `reserved` and `cluster` as text. `change_server` plans the API server's new flag."""
    services, ingress = kubectl.services(), ingress_ports(kubectl)
    in_use = service_ports.holders(
        each for each in services if not placeholders.is_one(each) and service_ports.name(each) not in exempt
    )
    is_new = ports.enclosing(rules["range"]) != old_range
    _check(result, rules, in_use, ingress, is_new)
    guard = placeholders.guard(ports.port_set(rules["range"]) - _reserved(rules, ingress))
    held, wanted = _held(services), _wanted(rules, ingress, services)
    is_guarded = bool(wanted - held) and is_new
    if is_guarded:
        result.then(partial(kubectl.on, guard, *APPLY))
    lift_guard = partial(kubectl.on, guard[::-1], "delete", "--ignore-not-found")

    def after_rollback(_: PortsideError) -> None:
        if is_guarded:
            lift_guard(check=False)

    with result.on_failure(after_rollback):
        change_server()
    if records.load(kubectl, records.NODE_PORTS) != rules:
        result.then(partial(records.update, kubectl, records.NODE_PORTS, rules))
    _plan_placeholders(result, kubectl, services, wanted)
    if is_guarded or parse(kubectl.lookup(guard)):
        if not is_guarded:
            result.change("remove the admission policy of an unfinished change of the node ports")
        result.then(lift_guard)


def hold_for_ingress(result: Plan, kubectl: Kubectl, host_ports: Set[int]) -> None:
    """A node port would take the traffic of a host port. Our record is missing where nobody asked us for a range."""
    if rules := records.load(kubectl, records.NODE_PORTS):
        services = kubectl.services()
        _plan_placeholders(result, kubectl, services, _wanted(rules, host_ports, services))


def unheld(kubectl: Kubectl, rules: Json, services: list[Json]) -> set[int]:
    return _wanted(rules, ingress_ports(kubectl), services) - _held(services)


def ingress_ports(kubectl: Kubectl) -> set[int]:
    return {number for each in parse(kubectl.lookup([traefik.DAEMON_SET])) for number in traefik.host_ports(each)}


def _reserved(rules: Json, ingress: Set[int]) -> set[int]:
    return ports.port_set([rules["reserved"], rules["cluster"]]) | set(ingress)


def _held(services: list[Json]) -> set[int]:
    return set(service_ports.holders(filter(placeholders.is_one, services)))


def _wanted(rules: Json, ingress: Set[int], services: list[Json]) -> set[int]:
    in_use = service_ports.holders(each for each in services if not placeholders.is_one(each))
    return placeholders.to_hold(rules["range"], _reserved(rules, ingress)) - set(in_use)


def _check(result: Plan, rules: Json, in_use: dict[int, str], ingress: Set[int], is_new: bool) -> None:
    def users(numbers: Set[int]) -> str:
        return ", ".join(f"{in_use[number]} ({number})" for number in sorted(numbers & set(in_use)))

    allowed, whole = ports.port_set(rules["range"]), ports.port_set(ports.enclosing(rules["range"]))
    if found := users((set(in_use) if is_new else whole) - allowed):
        raise PortsideError(f"node_port_range: {rules['range']} leaves out ports in use by {found}. Move them first.")
    if found := users(ports.port_set(rules["reserved"])):
        raise PortsideError(f"node_port_reserved: the reserved ports are in use by {found}. Move them first.")
    if found := users(ports.port_set(rules["cluster"]) | set(ingress)):
        result.warnings.append(f"Ports that the cluster, SSH or the ingress needs are in use by {found}. Move them.")


def _plan_placeholders(result: Plan, kubectl: Kubectl, services: list[Json], held: set[int]) -> None:
    live = {each["metadata"]["name"]: each for each in services if placeholders.is_one(each)}
    wanted = placeholders.services(held)
    new = [each for name, each in wanted.items() if name not in live]
    edited = [each for name, each in wanted.items() if name in live and not placeholders.is_as_wanted(live[name], each)]
    spare = [each for name, each in live.items() if name not in wanted]
    if new or edited or spare:
        before, after = (f"{ports.text(each)}\n".replace(",", "\n") for each in (_held(services), held))
        summary = f"hold {len(held)} node ports with placeholders" if held else "remove the node ports' placeholders"
        result.change(summary, partial(_write, kubectl, new, edited, spare), before, after)
    if spare and not wanted:
        # The namespace goes by itself, whether or not the controller manager is back in time.
        waits = f"--timeout={_NAMESPACE_SECONDS}s"
        result.then(partial(kubectl.run, "delete", "namespace", NAMESPACE, waits, check=False))


def _write(kubectl: Kubectl, new: list[Json], edited: list[Json], spare: list[Json]) -> None:
    def obstacle() -> str | None:
        is_going = any(each["status"]["phase"] == "Terminating" for each in kubectl.get("namespace", NAMESPACE))
        return f"the namespace {NAMESPACE} is still being deleted. Run again when it is gone." if is_going else None

    if new:
        if reason := commands.wait(obstacle, 600, interval=1):
            raise PortsideError(reason)
        kubectl.on([{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}}], *APPLY)
    for items, verb in ((new, "create"), (edited, "replace"), (spare, "delete")):
        if items:
            kubectl.on(items, verb, "--wait=false" if verb == "delete" else "--validate=false", timeout=60 * len(items))
