"""An add-on's objects as one set: what drops out of it is removed from the cluster."""

from __future__ import annotations

from functools import partial

from .._host import records
from .._host.kubectl import Kubectl
from .._model import objects
from .._model.values import Json
from . import kube_apply, waiting
from .plan import Plan

CNI, INGRESS = "cni", "ingress"
# Deleting one of these would take the user's own objects with it.
_KEPT = ("Namespace", objects.DEFINITION)


def recorded(kubectl: Kubectl, place: str) -> Json:
    """The `name` of the add-on in that place, and its `objects`."""
    return dict(records.load(kubectl, records.ADD_ONS).get(place, {"name": None, "objects": []}))


def converge(result: Plan, kubectl: Kubectl, place: str, name: str, wanted: list[Json], timeout: int | None) -> None:
    """Objects are on record before they are made and until they are gone, so a killed run loses none."""
    record, references = recorded(kubectl, place), [objects.reference(item) for item in wanted]
    staying = set(map(objects.identity, wanted))
    dropped = [item for item in record["objects"] if objects.identity(item) not in staying]

    def remember(listed: list[Json]) -> None:
        records.update(kubectl, records.ADD_ONS, {place: {"name": name, "objects": listed}})

    if record != {"name": name, "objects": references}:
        result.then(partial(remember, references + dropped))
    kube_apply.converge(result, kubectl, wanted, None)
    if timeout is not None:
        result.then(partial(waiting.until_ready, kubectl, wanted, timeout, is_add_on=True))
    if dropped:
        kube_apply.delete(result, kubectl, [item for item in dropped if item["kind"] not in _KEPT], timeout)
        result.then(partial(remember, references))


def remove(result: Plan, kubectl: Kubectl, place: str, known: list[Json], timeout: int | None) -> None:
    kube_apply.delete(result, kubectl, objects.distinct(known + recorded(kubectl, place)["objects"]), timeout)
    result.then(partial(records.update, kubectl, records.ADD_ONS, {place: None}))
