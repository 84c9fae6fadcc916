"""What a member knows of its cluster and of its own part in it. Needs only the standard library."""

from __future__ import annotations

from contextlib import suppress

from ..._host.control_plane import etcd
from ..._host.health import pod_traffic
from ..._host.kube import network_policies, node_objects
from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import claims, kubeadm
from ..._host.lifecycle import expiry
from ..._host.node import kubelet, this_node
from ..._host.releases import programs
from ..._host.system import disks, files, state
from ..._model.base import masking
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig
from ..._model.control_plane import encryption
from ..._model.health import health
from ..._model.health.facts import ClusterFacts


def gather(kubectl: Kubectl | None, label_names: list[str]) -> ClusterFacts:
    """This node's facts about its cluster. `kubectl` is None unless this is a control plane whose cluster answers."""
    is_member, listed = kubeadm.is_member(), node_objects.listed(kubectl, check=False) if kubectl else []
    return {
        "answers": kubectl is not None,
        "nodes": listed,
        "ready_nodes": [node for node in listed if node["is_ready"]],
        "pod_subnets": node_objects.pod_subnets(listed),
        "node_labels": node_objects.labels_of_others(kubectl, label_names) if kubectl and label_names else {},
        "traffic": _traffic(kubectl, listed) if kubectl and listed else None,
        "network_policies": _network_policies(kubectl),
        "disk_problems": [*disks.full(), *disks.unmounted()],
        "lost_data": disks.lost_data() if this_node.role() == "control_plane" else [],
        "has_signed_kubelet": kubelet.has_signed_certificate(),
        "kubelet_patch": masking.tree(claims.load(claims.KUBELET_PART).get("patch")),
        "etcd_members": etcd.members_if_known(),
        "endpoint": kubeadm.endpoint(),
        "member_since": files.changed_at(kubeadm.CA) if is_member and files.exists(kubeadm.CA) else None,
        "kubelet_version": dig(programs.installed(), "kubelet", "version"),
        "upgrading_to": (state.load(state.UPGRADE) or {}).get("version"),
        "is_interrupted": bool(state.unfinished_changes()),
        "has_checkpoint": state.has(state.CHECKPOINT),
        "encryption": (stage := encryption_stage()),
        "encryption_keys": _key_names() if stage else [],
        "keeps_encryption": keeps_encryption(),
        "expiring": list(filter(health.is_due, certificates())) if is_member else [],
    }


def certificates() -> list[Json]:
    """The expiry of each certificate that this host has and can read."""
    found = []
    for name, path in expiry.local_files().items():
        with suppress(PortsideError):  # verify.yml reports what cannot be read
            found.append(health.certificate(name, path, expiry.read(path)))
    return found


def encryption_stage() -> str | None:
    """How far this API server has come with our key."""
    text = files.read(encryption.FILE)
    if text is None or kubeadm.manifest_value("kube-apiserver", rf"--{encryption.FLAG}=(\S+)") != encryption.FILE:
        return None
    with suppress(PortsideError):  # a damaged file is for the change to report, or to repair
        if text != encryption.render(encryption.keys_of(text), writing=True):
            return "read"
    return "rewrite" if claims.load(claims.ENCRYPTION_PART).get("rewritten") else "write"


def keeps_encryption() -> bool:
    """Whether the hardening profile has turned encryption on. A host that is being restored has only the key so far."""
    has_key = encryption_stage() if kubeadm.has_apiserver() else files.exists(encryption.FILE)
    return files.exists(encryption.KEPT_FILE) and bool(has_key)


def _key_names() -> list[str]:
    with suppress(PortsideError):  # a damaged file is for the change to report
        return [key["name"] for key in encryption.keys_of(files.read(encryption.FILE))]
    return []


def _network_policies(kubectl: Kubectl | None) -> Json | None:
    if restored := state.load(state.RESTORE):
        return {"is_on": bool(restored.get("network_policies"))}
    with suppress(PortsideError):  # the health check says why
        return network_policies.facts(kubectl) if kubectl else None
    return None


def _traffic(kubectl: Kubectl, nodes: list[Json]) -> Json | None:
    with suppress(PortsideError):  # the health check says why
        workers = {node["name"] for node in nodes if node["is_ready"] and not node["is_control_plane"]}
        return pod_traffic.between_workers(kubectl, workers)
    return None
