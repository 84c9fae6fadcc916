"""A NetworkPolicy, and a DaemonSet that could enforce it."""


def policy(namespace=None, name="deny-all"):
    return {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": {"name": name, **({"namespace": namespace} if namespace else {})},
        "spec": {"podSelector": {}, "policyTypes": ["Ingress", "Egress"]},
    }


def daemon_set(name, *arguments):
    labels, container = {"app": name}, {"name": name, "image": "registry.example.com/any", "args": list(arguments)}
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": name, "namespace": "kube-system"},
        "spec": {
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
        },
    }
