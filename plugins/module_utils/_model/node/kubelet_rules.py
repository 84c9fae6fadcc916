"""Fields of the kubelet's and kube-proxy's configuration that have consequences."""

from __future__ import annotations

import re

from ..base import masking
from ..base.errors import refuse, setting
from ..base.values import Json, dig
from ..kubeadm import overrides
from ..kubeadm.kubeadm_config import CLUSTER, INIT, JOIN, KUBE_PROXY, KUBELET
from ..releases import versions
from . import kubelet_amounts

# The kubelet's /configz does not tell their values.
NOT_REPORTED = ("staticPodURLHeader",)
_WEAK = (
    ("readOnlyPort", bool, "anybody who reaches that port can list the node's pods"),
    ("authentication.anonymous.enabled", bool, "the kubelet takes requests from strangers"),
    ("authorization.mode", lambda mode: mode == "AlwaysAllow", "whoever logs in to a kubelet can enter its pods"),
    ("authentication.webhook.enabled", lambda on: on is False, "tokens, such as metrics-server's, are refused"),
)
# The values that a field may have, and why.
_NEEDED = {
    (KUBELET, "staticPodPath"): ("/etc/kubernetes/manifests/?", "kubeadm writes the control plane there"),
    (KUBELET, "registerNode"): ("True", "nothing else registers the nodes"),
    (KUBELET, "containerRuntimeEndpoint"): ("(unix://)?(/var)?/run/containerd/containerd.sock", "containerd is there"),
    (CLUSTER, "certificatesDir"): ("/etc/kubernetes/pki/?", "joins, renewals and backups look in /etc/kubernetes/pki"),
}


def check(tree: Json) -> None:
    """Refuse fields that hold a mask or a wrong unit, or that kubeadm and we depend on."""
    refuse(
        f"{setting(KUBELET)}.{name} holds {masking.MASK}, which stands for a secret in a result. Give the true value."
        for name, value in dig(tree, KUBELET, default={}).items()
        if masking.is_masked(value)
    )
    changed = [
        f"{setting(kind)}.{name} cannot be changed, as {reason}. Remove it."
        for (kind, name), (pattern, reason) in _NEEDED.items()
        if dig(tree, kind, name) not in (None, "") and not re.fullmatch(pattern, str(tree[kind][name]))
    ]
    refuse([*changed, *(f"{setting(KUBELET)}.{each}" for each in kubelet_amounts.problems(tree.get(KUBELET) or {}))])


def warnings(tree: Json) -> list[str]:
    """A sentence for each field that weakens the cluster."""
    version = dig(tree, CLUSTER, "kubernetesVersion")
    limits = kubelet_amounts.warnings(tree.get(KUBELET) or {}, can_merge=not version or versions.minor(version) >= 33)
    return (
        _of_preflight(tree)
        + _of_phases(tree)
        + [f"{setting(KUBELET)}.{each}" for each in limits]
        + [
            f"{setting(KUBELET)}.{path} weakens the cluster: {effect}."
            for path, is_weak, effect in _WEAK
            if is_weak(dig(tree, KUBELET, *path.split(".")))
        ]
    )


def known_overrides(tree: Json) -> list[Json]:
    """An entry for each value that kubeadm is known to override. A node finds the others by comparison."""
    found = []
    if dig(tree, KUBELET, "rotateCertificates") is False:
        found.append(overrides.entry(f"{KUBELET}.rotateCertificates", False, True, "kubeadm always overwrites it"))
    if dig(tree, KUBELET, "evictionHard") == {}:
        reason = "kubeadm drops an empty mapping. Give each signal 0% instead"
        found.append(overrides.entry(f"{KUBELET}.evictionHard", {}, "the kubelet's defaults", reason))
    if name := dig(tree, KUBE_PROXY, "hostnameOverride"):
        reason = "kubeadm passes the node's name as a flag"
        found.append(overrides.entry(f"{KUBE_PROXY}.hostnameOverride", name, "$(NODE_NAME)", reason))
    for key, add_on in ((KUBE_PROXY, "proxy"), ("Corefile", "dns")):
        if tree.get(key) and dig(tree, CLUSTER, add_on, "disabled"):
            found.append(overrides.entry(key, "its value", None, f"{setting(CLUSTER)}.{add_on}.disabled is set"))
    return found


def _of_preflight(tree: Json) -> list[str]:
    return [
        f"{kind}.nodeRegistration.ignorePreflightErrors: all hides every reason why this host cannot be a node. "
        "Name the one check that does not apply."
        for kind in (INIT, JOIN)
        if "all" in [str(name).lower() for name in dig(tree, kind, "nodeRegistration", "ignorePreflightErrors") or []]
    ]


def _of_phases(tree: Json) -> list[str]:
    if "bootstrap-token" not in (dig(tree, INIT, "skipPhases") or []):
        return []
    return [
        f"{INIT}.skipPhases has bootstrap-token. From Kubernetes 1.36.1, 1.34.8 and 1.33.12, that "
        "phase also lets the API server ask the kubelets, so `kubectl logs` and `exec` fail without it."
    ]
