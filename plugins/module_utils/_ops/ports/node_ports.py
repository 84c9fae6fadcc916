"""Which node ports a Service may get: the API server's one range, less those that placeholders hold."""

from __future__ import annotations

from collections.abc import Callable, Collection, Set
from functools import partial

from ..._addons.traefik import manifest as traefik
from ..._host.kube import records
from ..._host.kube.kubectl import APPLY, SYSTEM, Kubectl, parse
from ..._host.kubeadm import kubeadm
from ..._host.system import commands
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..._model.control_plane.flags import NODE_PORT_RANGE
from ..._model.control_plane.static_pod import flags_of
from ..._model.kube import objects
from ..._model.ports import placeholders, ports, service_ports
from ..._model.ports.placeholders import NAMESPACE
from ..plan import Plan

# Without field tracking, the placeholders are a third of the size that every kubelet and CoreDNS has to keep.
_UNTRACKED = '--patch={"metadata": {"managedFields": [{}]}}'
# What Kubernetes puts in every namespace.
_BUILT_IN = ("serviceaccount/default", "configmap/kube-root-ca.crt")


def converge(
    result: Plan,
    kubectl: Kubectl,
    rules: Json,
    old_range: str,
    exempt: Collection[str] = (),
    change_server: Callable[[], None] = lambda: None,
) -> None:
    """Plan the placeholders around the API server's change, which `change_server` plans.

    `rules` has `range`, `reserved` and `cluster` as text.
    """
    services, ingress = kubectl.services(), ingress_ports(kubectl)
    in_use = service_ports.holders(
        each for each in services if not placeholders.is_one(each) and service_ports.name(each) not in exempt
    )
    new_range = ports.enclosing(rules["range"])
    is_new = new_range != old_range
    _check(result, rules, in_use, ingress, is_new)
    guard = placeholders.guard(ports.port_set(rules["range"]) - _reserved(rules, ingress))
    lift_guard = partial(kubectl.on, guard[::-1], "delete", "--ignore-not-found")
    held, wanted = _held(services), _wanted(rules, ingress, services)
    staying = held & ports.port_set(new_range)
    is_guarded = is_new and bool(wanted - held or held - staying)

    def after_rollback(_: PortsideError) -> None:
        if is_guarded and not kubectl.why_not_ready():
            undo, now = Plan(), kubectl.services()
            _plan_placeholders(undo, kubectl, _placeholders(now), held - _in_use(now))
            undo.execute()
            lift_guard()

    if is_guarded:
        result.then(partial(kubectl.on, guard, *APPLY))
    with result.on_failure(after_rollback):
        # A starting server spends 2 ms on each port outside its range, and gives up after a minute.
        # With the placeholders of 80,443,30000-32767 left outside the range, a start took 57 s.
        current = _plan_placeholders(result, kubectl, _placeholders(services), staying) if held - staying else None
        change_server()
    ranges = served_ranges(kubectl)
    ranges.pop(kubeadm.node_name(), None)
    if lagging := [name for name, served in ranges.items() if served != new_range]:
        # Servers with different ranges overwrite each other's record of the ports in use, so the last one goes on.
        result.not_checked.append(f"the node ports' placeholders: they wait for the API server of {', '.join(lagging)}")
        result.then(partial(_await_own_pod, kubectl, new_range))
        return
    if records.load(kubectl, records.NODE_PORTS) != rules:
        result.then(partial(records.update, kubectl, records.NODE_PORTS, rules))
    _plan_placeholders(result, kubectl, _placeholders(services) if current is None else current, wanted)
    if is_guarded:
        result.then(lift_guard)
    elif parse(kubectl.lookup(guard)):
        result.change("remove the admission policy of an unfinished change of the node ports", lift_guard)


def served_ranges(kubectl: Kubectl) -> dict[str, str]:
    """Each control plane's range, by its API server's pod."""
    pods = kubectl.get("pods", SYSTEM, "--selector=component=kube-apiserver,tier=control-plane")
    return {pod["spec"]["nodeName"]: range_of(pod) for pod in pods}


def range_of(pod: Json) -> str:
    return ports.port_range(flags_of(pod).get(NODE_PORT_RANGE, [ports.DEFAULT_RANGE])[-1])


def _await_own_pod(kubectl: Kubectl, wanted: str) -> None:
    def obstacle() -> str | None:
        return None if served_ranges(kubectl).get(kubeadm.node_name()) == wanted else "it lags"

    if commands.wait(obstacle, 180, interval=1):
        raise PortsideError("the kubelet does not report the new API server's pod. See `journalctl -u kubelet`.")


def hold_for_ingress(result: Plan, kubectl: Kubectl, host_ports: Set[int]) -> None:
    """Hold the ingress's host ports with placeholders, as a node port would take their traffic.

    Nothing is held where nobody has asked us for a range.
    """
    if rules := records.load(kubectl, records.NODE_PORTS):
        services = kubectl.services()
        _plan_placeholders(result, kubectl, _placeholders(services), _wanted(rules, host_ports, services))


def unheld(kubectl: Kubectl, rules: Json, services: list[Json]) -> set[int]:
    """The ports that a placeholder should hold, and none does."""
    return _wanted(rules, ingress_ports(kubectl), services) - _held(services)


def ingress_ports(kubectl: Kubectl) -> set[int]:
    return {number for each in parse(kubectl.lookup([traefik.DAEMON_SET])) for number in traefik.host_ports(each)}


def _reserved(rules: Json, ingress: Set[int]) -> set[int]:
    return ports.port_set([rules["reserved"], rules["cluster"]]) | set(ingress)


def _placeholders(services: list[Json]) -> dict[str, Json]:
    return objects.by_name(filter(placeholders.is_one, services))


def _in_use(services: list[Json]) -> set[int]:
    return set(service_ports.holders(each for each in services if not placeholders.is_one(each)))


def _held(services: list[Json]) -> set[int]:
    return set(service_ports.holders(filter(placeholders.is_one, services)))


def _wanted(rules: Json, ingress: Set[int], services: list[Json]) -> set[int]:
    return placeholders.to_hold(rules["range"], _reserved(rules, ingress)) - _in_use(services)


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


def _plan_placeholders(result: Plan, kubectl: Kubectl, live: dict[str, Json], held: set[int]) -> dict[str, Json]:
    """Make the placeholders hold these ports. Returns them as they will be."""
    wanted = placeholders.services(held)
    new = [each for name, each in wanted.items() if name not in live]
    edited = [each for name, each in wanted.items() if name in live and not placeholders.is_as_wanted(live[name], each)]
    spare = [each for name, each in live.items() if name not in wanted]
    if new or edited or spare:
        before, after = (f"{ports.text(each)}\n".replace(",", "\n") for each in (_held(list(live.values())), held))
        summary = f"hold {len(held)} node ports with placeholders" if held else "remove the node ports' placeholders"
        result.change(summary, partial(_write, kubectl, new, edited, spare), before, after)
    if spare and not wanted and _holds_only(kubectl, live):
        result.change(f"delete the empty namespace {NAMESPACE}", partial(_delete_namespace, kubectl))
    return wanted


def _holds_only(kubectl: Kubectl, services: Collection[str]) -> bool:
    """Whether the namespace is known to hold nothing but these Services. A dead aggregated API leaves that open."""
    kinds = kubectl.run("api-resources", "--namespaced", "--verbs=list,delete", "--output=name", check=False)
    if not kinds.ok or kinds.stderr.strip():
        return False
    asked = ",".join(kind for kind in kinds.stdout.split() if kind not in ("events", "events.events.k8s.io"))
    found = kubectl.run("get", asked, f"--namespace={NAMESPACE}", "--output=name", check=False)
    return found.ok and set(found.stdout.split()) <= {*_BUILT_IN, *(f"service/{name}" for name in services)}


def _delete_namespace(kubectl: Kubectl) -> None:
    if _holds_only(kubectl, ()):  # a restart of the API server may lie between the plan and this step
        kubectl.run("delete", "namespace", NAMESPACE, "--ignore-not-found", "--wait=false")


def _write(kubectl: Kubectl, new: list[Json], edited: list[Json], spare: list[Json]) -> None:
    def obstacle() -> str | None:
        is_going = any(each["status"]["phase"] == "Terminating" for each in kubectl.get("namespace", NAMESPACE))
        return f"the namespace {NAMESPACE} is still being deleted. Run again when it is gone." if is_going else None

    if new:
        if reason := commands.wait(obstacle, 600, interval=1):
            raise PortsideError(reason)
        kubectl.on([objects.named("v1", "Namespace", NAMESPACE)], *APPLY)
    for items, verb in ((new, "create"), (edited, "replace"), (spare, "delete")):
        kubectl.on(items, verb, "--wait=false" if verb == "delete" else "--validate=false", timeout=60 * len(items))
    kubectl.on(map(objects.reference, new), "patch", "--type=merge", _UNTRACKED)
