"""The documents that kubeadm keeps in ConfigMaps of kube-system."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..._model.base import documents, values
from ..._model.base.errors import SITE, PortsideError
from ..._model.base.values import Edits, Json, dig
from ..kube.kubectl import SYSTEM, Kubectl

_ATTEMPTS = 5


class Place(NamedTuple):
    """A ConfigMap in kube-system, and the key of its document."""

    name: str
    key: str


CLUSTER = Place("kubeadm-config", "ClusterConfiguration")
KUBELET = Place("kubelet-config", "kubelet")
KUBE_PROXY = Place("kube-proxy", "config.conf")
COREDNS = Place("coredns", "Corefile")
# Those that every kubeadm cluster has.
OF_KUBEADM = (CLUSTER, KUBELET)


def text(kubectl: Kubectl, place: Place) -> str | None:
    """The document's text, or None if the cluster lacks it."""
    return next((dig(found, "data", place.key) for found in kubectl.get("configmap", place.name, SYSTEM)), None)


def document(kubectl: Kubectl, place: Place) -> Json:
    """The parsed document. Fails if the cluster lacks it."""
    return _parse(text(kubectl, place), place)


def write(kubectl: Kubectl, place: Place, content: str, version: str | None = None) -> None:
    patch = {"data": {place.key: content}, **({"metadata": {"resourceVersion": version}} if version else {})}
    kubectl.patch(patch, "configmap", place.name, SYSTEM)


def require_writable(kubectl: Kubectl, place: Place, content: str) -> None:
    """Try the write as a dry run, and fail if the cluster refuses it.

    A webhook or a policy that refuses it later would undo a change that has worked.
    """
    patch = {"data": {place.key: content}}
    if not (answer := kubectl.patch(patch, "configmap", place.name, SYSTEM, "--dry-run=server", check=False)).ok:
        fix = "Repair or delete that webhook" if "webhook" in answer.stderr else "Remove the cause"
        raise PortsideError(
            f"this change must be stored in ConfigMap kube-system/{place.name}, and the cluster does not take it: "
            f"{answer.tail(1)}\n{fix}, and run again."
        )


def edit(kubectl: Kubectl, where: Sequence[str], edits: Edits) -> None:
    """Change these paths of the document. What somebody else writes meanwhile stays."""
    place = Place(*where)
    for attempt in range(1, _ATTEMPTS + 1):
        found = next(iter(kubectl.get("configmap", place.name, SYSTEM)), {})
        old = _parse(dig(found, "data", place.key), place)
        try:
            if (new := values.patched(old, edits)) != old:
                write(kubectl, place, documents.dump(new), found["metadata"]["resourceVersion"])
            return
        except PortsideError as error:
            if "has been modified" not in str(error) or attempt == _ATTEMPTS:
                raise


def _parse(content: str | None, place: Place) -> Json:
    for found in documents.read(content or ""):
        return found
    raise PortsideError(f"the cluster has no ConfigMap kube-system/{place.name}. If we built the cluster, run {SITE}.")
