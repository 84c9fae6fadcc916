"""Kubernetes objects: reading them, telling them apart, comparing them and showing them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ..base import documents, masking
from ..base.errors import PortsideError
from ..base.values import Json, dig, patched

DEFINITION = "CustomResourceDefinition"
_HOLDING_DATA = ("Namespace", DEFINITION, "PersistentVolumeClaim", "PersistentVolume", "VolumeSnapshot")
_VOLATILE = ("managedFields", "resourceVersion", "generation", "uid", "creationTimestamp")
_SETTINGS = "portside.k8s/settings"
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def read(value: object) -> list[Json]:
    """The objects in a text or a value, with lists unpacked. Each must have apiVersion, kind and a name."""
    found = [item for document in documents.read(value) for item in _members(document)]
    for number, item in enumerate(found, start=1):
        if str(item.get("apiVersion")).startswith("kustomize.config.k8s.io/"):
            raise PortsideError(f"object {number} is for kustomize. Name a folder that has it as kustomization.yaml.")
        for path in (("apiVersion",), ("kind",), ("metadata", "name")):
            if not isinstance(dig(item, *path), str):
                raise PortsideError(f"object {number} has no {'.'.join(path)}, or it is not text.")
    return found


def _members(document: Json) -> list[Json]:
    """The objects in a list, or the document itself. A list such as ServiceList names their kind only once."""
    kind = str(document.get("kind"))
    if not (kind.endswith("List") and "items" in document and isinstance(document["items"] or [], list)):
        return [document]
    shared = {} if kind == "List" else {"apiVersion": document.get("apiVersion"), "kind": kind.removesuffix("List")}
    return [member for item in documents.read(document["items"]) for member in _members({**shared, **item})]


def distinct(items: Iterable[Json]) -> list[Json]:
    """The objects without repeats. Of one that is given twice, the later version stays, as with kubectl."""
    return list({identity(item): item for item in items}.values())


def given_twice(items: Iterable[Json]) -> list[str]:
    """A sentence for each object that comes again in another version."""
    first: dict[tuple[str, ...], Json] = {}
    twice = dict.fromkeys(label(item) for item in items if first.setdefault(identity(item), item) != item)
    return [f"{name} is given twice, and only the last counts. Keep one." for name in twice]


def by_name(items: Iterable[Json]) -> dict[str, Json]:
    return {item["metadata"]["name"]: item for item in items}


def for_apply(item: Json) -> Json:
    """The object without metadata such as uid, which an export has and server-side apply refuses."""
    return {**item, "metadata": {key: value for key, value in item["metadata"].items() if key not in _VOLATILE}}


def pod_spec(item: Json) -> Json:
    """The spec of a workload's pods, or {} for any other object."""
    spec: Json = dig(item, "spec", "template", "spec", default={})
    return spec


def containers(item: Json) -> list[Json]:
    """A workload's init containers and containers."""
    return [*(pod_spec(item).get("initContainers") or []), *(pod_spec(item).get("containers") or [])]


def data_and_container(items: list[Json], key: str, name: str) -> tuple[Json, Json] | None:
    """The data of the one ConfigMap with that key, and the one container of that name. None unless both are unique."""
    data = [item["data"] for item in items if item["kind"] == "ConfigMap" and dig(item, "data", key)]
    found = [each for item in items for each in containers(item) if each.get("name") == name]
    return (data[0], found[0]) if len(data) == len(found) == 1 else None


def tolerate(item: Json, tolerations: Sequence[Json]) -> None:
    """Add tolerations to a workload, in place. Any other object is left alone."""
    if tolerations and (pod := pod_spec(item)):
        pod["tolerations"] = [*(pod.get("tolerations") or []), *tolerations]


def note_settings(item: Json, **settings: object) -> None:
    """Name those of these settings that are given in a DaemonSet's pods, in place, so that a change restarts them."""
    noted = ",".join(f"{name}={value}" for name, value in settings.items() if value is not None)
    if noted and item["kind"] == "DaemonSet":
        item["spec"]["template"].setdefault("metadata", {}).setdefault("annotations", {})[_SETTINGS] = noted


def noted_settings(items: Iterable[Json]) -> set[str]:
    """What `note_settings` has written, each as NAME=VALUE."""
    notes = (dig(item, "spec", "template", "metadata", "annotations", _SETTINGS, default="") for item in items)
    return {each for note in notes for each in note.split(",") if each}


def host_ports(item: Json) -> set[str]:
    """The ports that a DaemonSet's pods take on each node, as far as it tells. Each is like 9099 or 8472/udp."""
    if item["kind"] != "DaemonSet":
        return set()
    is_on_host, found = pod_spec(item).get("hostNetwork"), set()
    for container in containers(item):
        for port in container.get("ports") or []:
            number = port.get("containerPort" if is_on_host else "hostPort")
            found.add(f"{number}/udp" if port.get("protocol") == "UDP" else str(number))
        probes = [container.get(f"{name}Probe") for name in ("liveness", "readiness", "startup") if is_on_host]
        found.update(str(dig(probe, kind, "port")) for probe in probes for kind in ("httpGet", "tcpSocket", "grpc"))
    return {each for each in found if each[0].isdigit()}


def is_object(given: Mapping[str, Any]) -> bool:
    """Whether a mapping is meant as an object, be it a complete one or not."""
    return bool({"apiVersion", "kind", "metadata"} & given.keys())


def in_namespace(item: Json, name: str, cluster_wide: Collection[tuple[str, str]]) -> Json:
    """The object in that namespace, unless it names one or is of one of these kinds."""
    if dig(item, "metadata", "namespace") or group_kind(item) in cluster_wide:
        return item
    return {**item, "metadata": {**item["metadata"], "namespace": name}}


def holds_data(item: Json) -> bool:
    """Whether deleting the object deletes a volume, or other objects that may be anybody's."""
    deletes_claims = dig(item, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
    return item["kind"] in _HOLDING_DATA or deletes_claims


def group_kind(item: Json) -> tuple[str, str]:
    return item["apiVersion"].rpartition("/")[0], item["kind"]


def defined_kind(definition: Json) -> tuple[str, str]:
    """The group and the kind that a CustomResourceDefinition defines."""
    return dig(definition, "spec", "group"), dig(definition, "spec", "names", "kind")


def identity(item: Json) -> tuple[str, str, str, str]:
    """The group, kind, name and namespace, which tell an object from all others."""
    return (*group_kind(item), item["metadata"]["name"], dig(item, "metadata", "namespace", default=""))


def named(api_version: str, kind: str, name: str, namespace: str | None = None) -> Json:
    """An object with only its type, name and namespace."""
    metadata = {key: value for key, value in (("name", name), ("namespace", namespace)) if value}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata}


def reference(item: Json) -> Json:
    """The object cut down to what kubectl needs to get or delete it. That has nothing secret."""
    return named(item["apiVersion"], item["kind"], item["metadata"].get("name"), item["metadata"].get("namespace"))


def one_time_pod(name: str, node: str, containers: list[Json], **spec: object) -> Json:
    """A pod of ours in kube-system that runs once on that node, whatever its taints, and stops at once."""
    usual = {
        "nodeName": node,
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 0,
        "automountServiceAccountToken": False,
        "tolerations": [{"operator": "Exists"}],
    }
    return {**named("v1", "Pod", name, "kube-system"), "spec": {**usual, "containers": containers, **spec}}


def label(item: Json) -> str:
    """The object's name for a message, like "Service default/web"."""
    _, kind, name, namespace = identity(item)
    return f"{kind} {namespace}/{name}" if namespace else f"{kind} {name}"


def pair(wanted: list[Json], live: Iterable[Json]) -> list[Json | None]:
    """For each wanted object, the live one or None.

    The server adds a default namespace, and drops one that a kind cannot have.
    """
    by_identity = {identity(item): item for item in live}
    asked = {identity(item) for item in wanted}
    unclaimed = {key[:3]: item for key, item in by_identity.items() if key not in asked}

    def twin(key: tuple[str, str, str, str]) -> Json | None:
        return by_identity.get(key) or (by_identity.get((*key[:3], "")) if key[3] else unclaimed.get(key[:3]))

    return [twin(identity(item)) for item in wanted]


def comparable(item: Json) -> Json:
    """The object without what the server changes by itself."""
    annotations = dict(item["metadata"].get("annotations") or {})
    annotations.pop(_LAST_APPLIED, None)
    return patched(for_apply(item), [(["status"], None), (["metadata", "annotations"], annotations or None)])


def shown(item: Json, previous: Json | None = None) -> str:
    """The object for a diff. A secret shows whether it differs from that of `previous`, and no value."""
    whole = comparable(item)
    masked = masking.tree(whole)
    return documents.dump(masked if previous is None else _with_changes(masked, whole, comparable(previous)))


def _with_changes(masked: Any, new: Any, old: Any) -> Any:
    """The masked value, with "(changed)" after each secret that differs from the old one."""
    if masked == new or new == old:
        return masked
    if isinstance(masked, dict):
        return {key: _with_changes(value, new.get(key, value), dig(old, key)) for key, value in masked.items()}
    if isinstance(masked, list):
        earlier = old if isinstance(old, list) else []
        return [
            each if whole in earlier else _with_changes(each, whole, earlier[place] if place < len(earlier) else None)
            for place, (each, whole) in enumerate(zip(masked, new))
        ]
    return f"{masked} (changed)"
