"""The files by which a host of another installer is known."""

from __future__ import annotations

# Patterns below /. Rancher's agent has folders of its own in a kubeadm cluster too, so /etc/rancher alone says nothing.
SIGNS = {
    "k3s": ("etc/rancher/k3s", "var/lib/rancher/k3s", "etc/systemd/system/k3s*.service", "usr/local/bin/k3s"),
    "RKE2": ("etc/rancher/rke2", "var/lib/rancher/rke2", "etc/systemd/system/*.wants/rke2-*.service"),
    "RKE": ("etc/kubernetes/ssl/kube-ca.pem", "etc/kubernetes/ssl/kubecfg-kube-node.yaml"),
    "k0s": ("var/lib/k0s", "etc/systemd/system/k0s*.service"),
    "MicroK8s": ("var/snap/microk8s",),
    "kubespray": (
        "etc/kubernetes/kubelet.env",
        "etc/kubernetes/kubelet-config.yaml",
        "etc/kubernetes/ssl/ca.crt",
        "etc/kubernetes/manifests/nginx-proxy.yml",
        "etc/etcd.env",
    ),
}


def sentence(installer: str, path: str) -> str:
    return (
        f"it has {path}, so {installer} has set it up, in a layout of its own that cannot be adopted. "
        "docs/migrating.md says how to move. If that is only left over, remove it."
    )
