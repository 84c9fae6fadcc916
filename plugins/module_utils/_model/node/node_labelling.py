"""Wanted labels and taints, applied to a Node. Its annotations say which of them are ours to remove."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..base import addresses, values
from ..base.errors import PortsideError, about
from ..base.values import Json, dig
from . import labels_and_taints

OUR_LABELS, OUR_TAINTS = "portside.k8s/labels", "portside.k8s/taints"
_SET_BY_KUBELET = (
    *(f"kubernetes.io/{name}" for name in ("hostname", "os", "arch")),
    *(f"beta.kubernetes.io/{name}" for name in ("os", "arch")),
)
_NEVER_OURS = {*_SET_BY_KUBELET, labels_and_taints.CONTROL_PLANE, f"{labels_and_taints.CONTROL_PLANE}:NoSchedule"}


@dataclass(frozen=True)
class Request:
    """The wanted labels and taints of one node. None leaves that kind alone."""

    labels: dict[str, str] | None
    taints: list[Json] | None


def requests(value: object) -> dict[str, Request]:
    """Parse a mapping from each node's name to its labels and taints."""
    found = {}
    for written, given in values.mapping(value).items():
        name = addresses.dns_name(written)
        with about(name):
            if name in found:
                raise PortsideError("it is given twice.")
            entry = values.mapping_with(given, ("labels", "taints"))
            labels = values.option(entry, "labels", labels_and_taints.labels)
            found[name] = Request(labels, values.option(entry, "taints", labels_and_taints.taints))
    return found


def state(node: Json) -> Json:
    """The parts of a Node that we may write."""
    annotations = dig(node, "metadata", "annotations", default={})
    return {
        "annotations": {key: annotations[key] for key in (OUR_LABELS, OUR_TAINTS) if key in annotations},
        "labels": dig(node, "metadata", "labels", default={}),
        "taints": dig(node, "spec", "taints", default=[]),
    }


def changed(old: Json, request: Request) -> Json:
    """The `state` of a Node after the request."""
    new = {**old, "annotations": dict(old["annotations"])}
    if request.labels is not None:
        for key in _SET_BY_KUBELET:
            if key in request.labels and request.labels[key] != old["labels"].get(key, request.labels[key]):
                raise PortsideError(
                    f'the kubelet sets {key} to "{old["labels"][key]}", so it cannot be "{request.labels[key]}". '
                    "Use a label of your own."
                )
        new["labels"] = _converged(old["labels"], request.labels, new["annotations"], OUR_LABELS)
    if request.taints is not None:
        live = {labels_and_taints.taint_name(taint): taint for taint in old["taints"]}
        wanted = {labels_and_taints.taint_name(taint): taint for taint in request.taints}
        # One that is already right keeps its timeAdded, from which tolerations count.
        wanted.update({n: live[n] for n in wanted if n in live and live[n].get("value") == wanted[n].get("value")})
        new["taints"] = list(_converged(live, wanted, new["annotations"], OUR_TAINTS).values())
    return new


def patch(node: Json, new: Json) -> Json:
    """The merge patch that gives a Node the `new` state.

    It replaces the taints whole, so it holds only for this version of the Node.
    """
    old = state(node)
    metadata = {
        kind: {key: new[kind].get(key) for key in {*old[kind], *new[kind]} if old[kind].get(key) != new[kind].get(key)}
        for kind in ("annotations", "labels")
    }
    return {
        "metadata": {**metadata, "resourceVersion": node["metadata"]["resourceVersion"]},
        "spec": {"taints": new["taints"]},
    }


def _converged(live: Json, wanted: dict[str, Any], annotations: Json, record: str) -> Json:
    """The live entries with the wanted ones set, and without those that we set earlier and no longer want.

    It also updates the record in `annotations`. What somebody else had already set just so stays theirs.
    """
    earlier = set(annotations.pop(record, "").split(",")) - _NEVER_OURS
    if ours := {name for name in wanted if name in earlier or live.get(name) != wanted[name]} - _NEVER_OURS:
        annotations[record] = ",".join(sorted(ours))
    return {name: value for name, value in {**live, **wanted}.items() if name in wanted or name not in earlier}
