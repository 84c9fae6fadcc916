"""An add-on's objects as one set: what drops out of it is removed from the cluster."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..._host.kube import records
from ..._host.kube.kubectl import Kubectl, parse
from ..._model.base.values import Json, dig
from ..._model.kube import objects
from ..plan import Plan
from . import kube_apply, waiting

# Deleting one of these would take the user's own objects with it.
_KEPT = ("Namespace", objects.DEFINITION)
# The field by which a class names its controller.
CLASSES = {"IngressClass": "controller", "GatewayClass": "controllerName"}


def recorded(kubectl: Kubectl, place: str) -> Json:
    """The `name` of the add-on in that place, and its `objects`."""
    return dict(records.load(kubectl, records.ADD_ONS).get(place, {"name": None, "objects": []}))


def converge(
    result: Plan,
    kubectl: Kubectl,
    place: str,
    name: str,
    wanted: list[Json],
    timeout: int | None,
    plan_applying: Callable[[], None] | None = None,
) -> None:
    """Apply the add-on's objects, or have `plan_applying` do so, and delete those that it no longer has.

    Objects are on record before they are made and until they are gone, so a killed run loses none.
    """
    record, references = recorded(kubectl, place), [objects.reference(item) for item in wanted]
    staying = set(map(objects.identity, wanted))
    dropped = [item for item in record["objects"] if objects.identity(item) not in staying]

    def remember(listed: list[Json]) -> None:
        records.update(kubectl, records.ADD_ONS, {place: {"name": name, "objects": listed}})

    if record != {"name": name, "objects": references}:
        result.then(partial(remember, references + dropped))
    (plan_applying or partial(kube_apply.converge, result, kubectl, wanted, None))()
    if timeout is not None:
        result.then(partial(waiting.until_ready, kubectl, wanted, timeout, is_add_on=True))
    if dropped:
        _delete_ours(result, kubectl, dropped, timeout)
        result.then(partial(remember, references))


def remove(result: Plan, kubectl: Kubectl, place: str, listed: list[Json], timeout: int | None) -> None:
    """Delete those of the listed objects that are still ours, and forget the add-on."""
    _delete_ours(result, kubectl, listed, timeout)
    result.then(partial(records.update, kubectl, records.ADD_ONS, {place: None}))


def made_by_others(kubectl: Kubectl, live: list[Json]) -> list[Json]:
    """Those of the existing objects that somebody else has made, by the API server's record of who wrote each field."""
    return [item for item in _with_writers(kubectl, live) if not _is_ours(item)]


def written_only_by_us(kubectl: Kubectl, live: list[Json]) -> list[Json]:
    """Those of the existing objects that we have applied, and in which nobody else has a field."""
    return [
        item for item in _with_writers(kubectl, live) if {each["manager"] for each in _writers(item)} == {"portside"}
    ]


def _with_writers(kubectl: Kubectl, live: list[Json]) -> list[Json]:
    asking = ("get", "--ignore-not-found", "--show-managed-fields", "--output=json")
    return parse(kubectl.on(map(objects.reference, live), *asking))


def _writers(item: Json) -> list[Json]:
    return [each for each in dig(item, "metadata", "managedFields", default=[]) if not each.get("subresource")]


def _is_ours(item: Json) -> bool:
    writers = _writers(item)
    others = [each for each in writers if each.get("manager") != "portside"]
    # Every Traefik's class has the same name and controller, so we may have applied ours over another.
    field = CLASSES.get(item["kind"])
    if field and any(f"f:{field}" in dig(each, "fieldsV1", "f:spec", default={}) for each in others):
        return False
    # An object that has only a name, as many a ServiceAccount, has no writer on record.
    return not writers or others != writers


def _delete_ours(result: Plan, kubectl: Kubectl, listed: list[Json], timeout: int | None) -> None:
    candidates = [item for item in objects.distinct(listed) if item["kind"] not in _KEPT]
    live = kube_apply.observe(kubectl, candidates)[0]
    foreign = set(map(objects.identity, made_by_others(kubectl, live)))
    kube_apply.delete(result, kubectl, [item for item in live if objects.identity(item) not in foreign], timeout)
