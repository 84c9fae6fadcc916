"""The namespace of objects that name none."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from ..._host.kube.kubectl import APPLY, Kubectl
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig
from ..._model.kube import api_paths, objects
from ..plan import Plan

# The label makes us its writer, so it counts as ours if the manifests list it later.
_MADE_BY_US = {"app.kubernetes.io/managed-by": "portside"}


def ensure(result: Plan, kubectl: Kubectl, name: str) -> None:
    """Make the namespace if it is missing. A user who may not look has one."""
    with suppress(PortsideError):
        if not kubectl.get("namespace", name):
            item = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": _MADE_BY_US}}
            result.change(f"Namespace {name} created", partial(_create, kubectl, item))


def _create(kubectl: Kubectl, item: Json) -> None:
    """An earlier step may have made it since the plan, with labels that ours would replace."""
    if not kubectl.get("namespace", item["metadata"]["name"]):
        kubectl.on([item], *APPLY)


def placed(kubectl: Kubectl, items: list[Json], name: str) -> list[Json]:
    """The objects, with this namespace for each that can have one and names none."""
    without = [item for item in items if not dig(item, "metadata", "namespace")]
    cluster_wide = {objects.defined_kind(item) for item in items if dig(item, "spec", "scope") == "Cluster"}
    cluster_wide |= api_paths.CLUSTER_WIDE
    if set(map(objects.group_kind, without)) - cluster_wide - api_paths.NAMESPACED:
        cluster_wide |= kubectl.cluster_wide_kinds
    return [objects.in_namespace(item, name, cluster_wide) for item in items]


def plan_for(result: Plan, kubectl: Kubectl, items: list[Json], name: str | None) -> list[Json]:
    """Place the objects in the namespace, if one is given, and make that unless it is one of them."""
    if name is None:
        return items
    found = placed(kubectl, items, name)
    named = {dig(item, "metadata", "namespace") for item in found} - {None}
    if named and name not in named:
        result.warnings.append(
            f"No object goes into the namespace {name}, as each names its own, such as {min(named)}."
        )
    if ("", "Namespace", name, "") not in map(objects.identity, found):
        ensure(result, kubectl, name)
    return found
