"""kubespray's variables that were left in an inventory. docs/migrating.md is tested against this table."""

from __future__ import annotations

from collections.abc import Mapping

from ....module_utils._model.base.errors import PREFIX
from ..problems import Problems

# Each with our setting, and with the flag or field of it, if the setting has others too.
REPLACED = {
    "kube_override_hostname": "node_name",
    "node_labels": "node_labels",
    "node_taints": "node_taints",
    "additional_no_proxy": "no_proxy",
    "https_proxy_cert_file": "ca_certificates",
    "dl_k8s_io_url": "download_mirrors dl.k8s.io",
    "github_url": "download_mirrors github.com",
    "containerd_registries_mirrors": "registry_mirrors",
    "kube_image_repo": "images",
    "kube_version": "kubernetes_version",
    "containerd_version": "versions containerd",
    "runc_version": "versions runc",
    "kube_pods_subnet": "pod_cidr",
    "kube_service_addresses": "service_cidr",
    "kube_network_plugin": "cni",
    "loadbalancer_apiserver": "control_plane_endpoint",
    "apiserver_loadbalancer_domain_name": "control_plane_endpoint",
    "kube_vip_address": "control_plane_vip",
    "supplementary_addresses_in_ssl_keys": "cert_sans",
    "kube_kubeadm_apiserver_extra_args": "apiserver_args",
    "kube_kubeadm_controller_extra_args": "controller_manager_args",
    "kube_kubeadm_scheduler_extra_args": "scheduler_args",
    "etcd_extra_vars": "etcd_args",
    "apiserver_extra_volumes": "apiserver_volumes",
    "kubernetes_audit": "apiserver_args audit-policy-file",
    "kube_oidc_url": "apiserver_args oidc-issuer-url",
    "kube_encrypt_secret_data": "encrypt_secrets",
    "kubelet_config_extra_args": "kubelet_config",
    "kubelet_max_pods": "kubelet_config maxPods",
    "kubelet_node_config_extra_args": "node_kubelet_config",
    "additional_sysctl": "sysctls",
    "flannel_backend_type": "flannel_backend",
    "kubelet_fail_swap_on": "swap",
    "kube_proxy_mode": "kube_proxy_config mode",
    "kube_apiserver_node_port_range": "node_port_range",
    "gateway_api_enabled": "ingress_gateway_api",
    **dict.fromkeys(("metallb_enabled", "cert_manager_enabled", "metrics_server_enabled"), "manifests"),
    "enable_nodelocaldns": "manifests",
}
# Any inventory may have these for a purpose of its own, so they count only beside one of the others.
COMMON = {
    "ip": "node_address",
    "cluster_name": "cluster_name",
    "dns_domain": "cluster_domain",
    "drain_timeout": "drain_timeout",
    "artifacts_dir": "artifacts_dir",
}
_SWAP = {False: "allow", True: "disable"}


def check(variables: Mapping[str, object], host: str, problems: Problems) -> None:
    """Warn of each of kubespray's variables whose setting of ours is missing."""
    if not (present := [name for name in REPLACED if name in variables]):
        return
    for name in (*present, *(name for name in COMMON if name in variables)):
        setting, _, part = {**REPLACED, **COMMON}[name].partition(" ")
        ours, value = variables.get(PREFIX + setting), variables[name]
        is_carried_over = ours is not None and (part in str(ours) or "{{" in str(ours))
        if is_carried_over or (value is False and setting != "swap"):
            continue
        fix = f"Set {part} in {PREFIX}{setting}" if part else f"Set {PREFIX}{setting}"
        if setting == "swap":
            fix += f": {_SWAP[str(value).lower() not in ('false', 'no', 'off')]}"
        problems.warn(f"{name} is kubespray's, and has no effect here. {fix}, or remove it.", host)
