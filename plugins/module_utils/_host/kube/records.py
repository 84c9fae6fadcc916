"""What the cluster remembers for us, so that any control plane can read it: ConfigMaps with JSON values."""

from __future__ import annotations

import json

from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..kubeadm.config_maps import SYSTEM
from .kubectl import Kubectl

FORMAT = 1
NODE_PORTS, SERVICE_PORTS, ADD_ONS = "portside-node-ports", "portside-service-ports", "portside-add-ons"
REMOVED_NODES = "portside-removed-nodes"


def load(kubectl: Kubectl, name: str) -> Json:
    data: Json = next((found.get("data", {}) for found in kubectl.get("configmap", name, SYSTEM)), {})
    try:
        record = {key: json.loads(text) for key, text in data.items()}
    except ValueError:
        raise PortsideError(f"ConfigMap kube-system/{name} is damaged. Delete it, and run again.") from None
    if (found := record.pop("format", FORMAT)) != FORMAT:
        raise PortsideError(
            f"ConfigMap kube-system/{name} has format {found}, from a later release of portside.k8s. Use that release."
        )
    return record


def update(kubectl: Kubectl, name: str, changes: Json) -> None:
    """Only these keys, so that what another run writes meanwhile stays. None removes one."""
    data = {key: None if value is None else json.dumps(value) for key, value in {**changes, "format": FORMAT}.items()}
    patch = ("patch", "configmap", name, SYSTEM, "--type=merge", "--patch-file=/dev/stdin")
    new = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": name},
        "data": {key: text for key, text in data.items() if text is not None},
    }
    if (
        kubectl.get("configmap", name, SYSTEM)
        or not kubectl.on([new], "create", SYSTEM, "--validate=false", check=False).ok
    ):
        kubectl.run(*patch, stdin=json.dumps({"data": data}))
