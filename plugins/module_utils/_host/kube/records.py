"""What the cluster remembers for us, so that any control plane can read it: ConfigMaps with JSON values."""

from __future__ import annotations

import json

from ..._model.base import formats
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from .kubectl import SYSTEM, Kubectl

NODE_PORTS, SERVICE_PORTS, ADD_ONS = "portside-node-ports", "portside-service-ports", "portside-add-ons"
REMOVED_NODES, MANIFESTS = "portside-removed-nodes", "portside-manifests"


def load(kubectl: Kubectl, name: str) -> Json:
    """The record in this ConfigMap. Empty if there is none."""
    return decoded(name, _data(kubectl, name))


def decoded(name: str, data: Json) -> Json:
    """The record in the data of its ConfigMap."""
    place = f"ConfigMap kube-system/{name}"
    try:
        stored = {key: json.loads(text) for key, text in data.items()}
    except ValueError:
        raise PortsideError(f"{place} is damaged. Delete it, and run again.") from None
    return formats.read(name, stored, place) if stored else {}


def update(kubectl: Kubectl, name: str, changes: Json) -> None:
    """Write these keys of the record. None removes one. What another run writes meanwhile stays."""
    old = _data(kubectl, name)
    if old.get("format") != str(formats.number(name)):  # the other keys must get the new format too
        changes = {**dict.fromkeys(old), **decoded(name, old), **changes}
    data = {key: None if value is None else json.dumps(value) for key, value in formats.stamped(name, changes).items()}
    filled = {key: text for key, text in data.items() if text is not None}
    new = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": filled}
    if old or not kubectl.on([new], "create", SYSTEM, "--validate=false", check=False).ok:
        kubectl.patch({"data": data}, "configmap", name, SYSTEM)


def _data(kubectl: Kubectl, name: str) -> Json:
    return next((found.get("data", {}) for found in kubectl.get("configmap", name, SYSTEM)), {})
