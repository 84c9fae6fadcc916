"""Which steps a host's survey has, and what each depends on."""

from __future__ import annotations

import hashlib
import json

from ...module_utils._model.base.values import Json
from ...module_utils._model.node import serving_requests
from ..inventory.variables import plain
from . import planned_options
from .planned_options import Scene

# A module, and what its task will give it.
_Step = tuple[str, Json]
_OF_MACHINE = ("node_proxy", "node_prepare")


def finding(scene: Scene, module: str, given: Json) -> Json | None:
    """The result of a step that has nothing to do."""
    variables = scene.variables
    own = variables if scene.host == variables["inventory_hostname"] else variables["hostvars"][scene.host]
    # A host beyond --limit has no survey, or one of an earlier play.
    settled = own.get("k8s_survey", {}).get("settled", []) if scene.host in variables["ansible_play_hosts"] else []
    found = {entry["id"]: entry["result"] for entry in settled}
    if module == "node_diagnose":  # it asks only for what these two would fetch or change
        return {} if all(_identity(each, {}) in found for each in _OF_MACHINE) else None
    if module in ("cluster_verify", "node_health") and not variables.get("k8s_is_settled"):
        return None
    result = found.get(_identity(module, given))
    return None if result is None else dict(result)


def _identity(module: str, given: Json) -> str:
    """A finding holds only for a task that gives the module the same."""
    return f"{module} {hashlib.sha256(json.dumps(plain(given), sort_keys=True).encode()).hexdigest()[:16]}"


def stages(scene: Scene) -> list[list[list[Json]]]:
    """The node comes first, as the rest fetches through its proxy, and judges its pods by it."""
    node: list[list[_Step]] = [[(module, {})] for module in _OF_MACHINE]
    rest = _of_node(scene) + (_of_cluster(scene) if scene.host == scene.plan["control_plane"] else [])
    return [[[_call(scene, *step) for step in lane] for lane in lanes] for lanes in (node, rest) if lanes]


def _call(scene: Scene, module: str, given: Json) -> Json:
    options = planned_options.complete(module, scene, given)
    # What is not ready at once may wait for a step that has something to do.
    return {"id": _identity(module, given), "module": module, "options": {**options, "wait_timeout": 0}}


def _of_node(scene: Scene) -> list[list[_Step]]:
    expected = scene.plan["survey"]
    lanes: list[list[_Step]] = []
    if scene.is_control_plane and scene.host not in expected["unsettled"]:
        lanes.append([("kubeadm_init", {})])
    if not scene.is_control_plane and scene.host not in expected["unsettled"]:
        lanes.append([("kubelet_config", {"config": expected["kubelet_patch"]})])
    if not scene.is_control_plane and not expected["unsettled"]:
        lanes.append([("node_health", {"traffic": expected["traffic"]})])
    if scene.own["floats"]:
        lanes.append([("control_plane_vip", {})])
    if scene.cluster["cni"] == "bridge":
        lanes.append([("cni_bridge", {"nodes": expected["nodes"]})])
    return lanes


def _of_cluster(scene: Scene) -> list[list[_Step]]:
    """In the order of site.yml, as each of these may change what the next one finds."""
    cluster = scene.cluster
    network = {"bridge": ["cluster_nodes"], "none": []}.get(cluster["cni"], [f"cni_{cluster['cni']}"])
    has_gateway = cluster["ingress"] == "traefik" and cluster["ingress_gateway_api"]
    signs = cluster["kubelet_config"].get(serving_requests.FIELD)
    objects: list[_Step] = [
        *([("kubelet_certificates", {})] if signs else []),
        *((module, {}) for module in (*(["gateway_api"] if has_gateway else []), "node_marks", *network)),
        *(("kube_apply", {"entry": entry}) for entry in range(len(cluster["manifests"]))),
        ("ingress_traefik", {}),
    ]
    return [objects] if scene.plan["survey"]["unsettled"] else [objects, [("cluster_verify", {})]]
