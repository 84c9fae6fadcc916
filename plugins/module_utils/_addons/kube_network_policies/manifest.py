"""The objects of kube-network-policies."""

from __future__ import annotations

from ..._model.base.values import Json, dig
from ..._model.kube import objects

# NAME is also that of its nftables table.
NAME, NAMESPACE = "kube-network-policies", "kube-system"
# Upstream's manifests use 98 and 100, so the number tells our rules from those of somebody else's copy.
QUEUE = 97
DAEMON_SET = objects.named("apps/v1", "DaemonSet", NAME, NAMESPACE)
_RBAC = "rbac.authorization.k8s.io"
_MANAGER = "app.kubernetes.io/managed-by"


def is_ours(item: Json) -> bool:
    """Whether this is our DaemonSet. Upstream's own has the same name."""
    has_name = objects.identity(item) == objects.identity(DAEMON_SET)
    return has_name and dig(item, "metadata", "labels", _MANAGER) == "portside"


def build(image: str) -> list[Json]:
    selector = {"app.kubernetes.io/name": NAME}
    rules = [
        {"apiGroups": [group], "resources": resources, "verbs": ["list", "watch"]}
        for group, resources in (("", ["namespaces", "pods"]), ("networking.k8s.io", ["networkpolicies"]))
    ]
    items = [
        objects.named("v1", "ServiceAccount", NAME, NAMESPACE),
        {**objects.named(f"{_RBAC}/v1", "ClusterRole", NAME), "rules": rules},
        {
            **objects.named(f"{_RBAC}/v1", "ClusterRoleBinding", NAME),
            "roleRef": {"apiGroup": _RBAC, "kind": "ClusterRole", "name": NAME},
            "subjects": [{"kind": "ServiceAccount", "name": NAME, "namespace": NAMESPACE}],
        },
        {
            **DAEMON_SET,
            "spec": {
                "selector": {"matchLabels": selector},
                "template": {"metadata": {"labels": selector}, "spec": _pod(image)},
            },
        },
    ]
    return [{**item, "metadata": {**item["metadata"], "labels": {**selector, _MANAGER: "portside"}}} for item in items]


def _pod(image: str) -> Json:
    container = {
        "name": NAME,
        "image": image,
        "command": ["/bin/netpol"],
        # Its metrics cannot be turned off, and would take port 9080 on every address of the node.
        "args": ["--hostname-override=$(NODE_NAME)", f"--nfqueue-id={QUEUE}", "--metrics-bind-address=127.0.0.1:0"],
        "env": [{"name": "NODE_NAME", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}],
        "resources": {"requests": {"cpu": "100m", "memory": "50Mi"}},
        # It learns of a new pod from containerd's NRI. Before containerd 2.1, it must enter the pod's network for that.
        "securityContext": {"privileged": True},
        "volumeMounts": [
            {"name": "nri", "mountPath": "/var/run/nri"},
            {"name": "netns", "mountPath": "/var/run/netns", "mountPropagation": "HostToContainer"},
        ],
    }
    return {
        "serviceAccountName": NAME,
        "hostNetwork": True,
        "priorityClassName": "system-node-critical",
        "nodeSelector": {"kubernetes.io/os": "linux"},
        # A node without it would let everything through, so no taint may keep it away.
        "tolerations": [{"operator": "Exists"}],
        "containers": [container],
        "volumes": [
            {"name": name, "hostPath": {"path": f"/run/{name}", "type": "DirectoryOrCreate"}}
            for name in ("nri", "netns")
        ],
    }
