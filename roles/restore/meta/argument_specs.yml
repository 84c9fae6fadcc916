---
# Written by `make specs`, from the settings, the steps and tools/role_specs.py.
argument_specs:
  main:
    short_description: Clear the nodes, and put a backup's data on one control plane
    description:
      - Clear the nodes, and put a backup's data on one control plane.
      - All settings are checked before a host changes. C(docs/settings.md) describes their forms.
    author: Portside maintainers
    options:
      portside_node_cidrs:
        description:
          - Networks that hold nodes now or later; by default the nodes' own subnets.
          - It must be the same for all hosts.
        type: raw
      portside_registry_mirrors:
        description:
          - Registry to its mirrors.
          - It may differ between hosts.
        type: raw
      portside_images:
        description:
          - Component to image reference.
          - It must be the same for all hosts.
        type: raw
      portside_offline_bundle:
        description:
          - The file that C(portside.k8s.offline_bundle) writes. If set, the nodes install from it.
          - It must be the same for all hosts.
        type: raw
      portside_offline_images:
        description:
          - Further images for the offline bundle, which no manifest names.
          - It must be the same for all hosts.
        type: raw
      portside_kubernetes_version:
        description:
          - Required. The full version, with or without C(v).
          - It must be the same for all hosts.
        type: raw
      portside_versions:
        description:
          - Other versions, by component.
          - It must be the same for all hosts.
        type: raw
        default:
          containerd: 2.3.4
          runc: 1.4.3
          cni_plugins: 1.9.1
          flannel: 0.28.9
          calico: 3.32.1
          kube_network_policies: 1.1.1
          traefik: 3.7.11
          gateway_api: 1.5.1
      portside_checksums:
        description:
          - SHA-256 digests that you pin, by component.
          - It may differ between hosts.
        type: raw
      portside_containerd:
        description:
          - C(upstream), or C(package), the distribution's, or C(existing), the host's own.
          - It may differ between hosts.
        type: raw
        default: upstream
      portside_containerd_config:
        description:
          - Merged into containerd's configuration.
          - It may differ between hosts.
        type: raw
      portside_swap:
        description:
          - C(disable), or C(allow), or C(fail) on a host that swaps.
          - It must be the same for all hosts.
        type: raw
        default: disable
      portside_firewall:
        description:
          - C(open) opens our ports in ufw or firewalld, and C(ignore) leaves them alone.
          - It must be the same for all hosts.
        type: raw
        default: open
      portside_node_name:
        description:
          - By default the host name.
          - It may differ between hosts.
        type: raw
      portside_node_address:
        description:
          - An address or a CIDR, for each family; by default the default route's.
          - It may differ between hosts.
        type: raw
      portside_node_kubelet_config:
        description:
          - Laid over C(portside_kubelet_config).
          - It may differ between hosts.
        type: raw
      portside_sysctls:
        description:
          - Sysctl to value.
          - It may differ between hosts.
        type: raw
      portside_kernel_modules:
        description:
          - Modules to load, also at each boot.
          - It may differ between hosts.
        type: raw
      portside_crictl:
        description:
          - Install crictl.
          - It may differ between hosts.
        type: raw
        default: true
      portside_pod_cidr:
        description:
          - One network, or an IPv4 and an IPv6 one. Each node gets a /24 or a /64.
          - It must be the same for all hosts.
        type: raw
        default: 10.244.0.0/16
      portside_control_plane_vip:
        description:
          - A free address for several control planes to share.
          - It must be the same for all hosts.
        type: raw
      portside_cni:
        description:
          - C(flannel), or C(calico), C(bridge), C(manifests), C(none).
          - It must be the same for all hosts.
        type: raw
        default: flannel
      portside_cluster_config:
        description:
          - Merged into kubeadm's ClusterConfiguration.
          - It must be the same for all hosts.
        type: raw
      portside_kubelet_config:
        description:
          - Merged into the KubeletConfiguration.
          - It must be the same for all hosts.
        type: raw
      portside_kube_proxy_config:
        description:
          - Merged into the KubeProxyConfiguration.
          - It must be the same for all hosts.
        type: raw
      portside_hardening:
        description:
          - C(none), or C(cis).
          - It must be the same for all hosts.
        type: raw
        default: none
      portside_node_port_range:
        description:
          - A range, or a list such as C(80,443,30000-32767).
          - It must be the same for all hosts.
        type: raw
        default: 30000-32767
      portside_node_port_reserved:
        description:
          - Ports and ranges that no Service may get.
          - It must be the same for all hosts.
        type: raw
      portside_ingress:
        description:
          - C(traefik), or C(none).
          - It must be the same for all hosts.
        type: raw
        default: traefik
      portside_ingress_http_port:
        description:
          - The public HTTP port.
          - It must be the same for all hosts.
        type: raw
        default: 80
      portside_ingress_https_port:
        description:
          - The public HTTPS port.
          - It must be the same for all hosts.
        type: raw
        default: 443
      portside_ingress_vip:
        description:
          - A free address that floats between the ingress's nodes.
          - It must be the same for all hosts.
        type: raw
      portside_ingress_tcp_services:
        description:
          - 'Further public ports, as C(5432: shop/postgres:5432).'
          - It must be the same for all hosts.
        type: raw
      portside_ingress_udp_services:
        description:
          - 'Further public UDP ports, as C(5353: dns/resolver:53).'
          - It must be the same for all hosts.
        type: raw
      portside_artifacts_dir:
        description:
          - Receives the kubeconfig; relative to the inventory's folder.
          - It must be the same for all hosts.
        type: raw
        default: .portside
      portside_confirm:
        description:
          - Needed by C(portside.k8s.reset), C(portside.k8s.restore) and C(portside.k8s.remove_node).
          - It must be the same for all hosts.
        type: raw
        default: false
      portside_snapshot:
        description:
          - The archive that C(portside.k8s.backup) writes and C(portside.k8s.restore) reads.
          - It must be the same for all hosts.
        type: raw
      portside_backup_recipients:
        description:
          - age's public keys, to which every backup is encrypted.
          - It must be the same for all hosts.
        type: raw
      portside_backup_identity:
        description:
          - The file with the private key, to restore an encrypted backup.
          - It must be the same for all hosts.
        type: raw
      portside_timeout_scale:
        description:
          - Multiplies every wait, kubeadm's too.
          - It must be the same for all hosts.
        type: raw
        default: 1
      portside_http_proxy: {type: raw, description: Only checked.}
      portside_https_proxy: {type: raw, description: Only checked.}
      portside_proxy_username: {type: raw, description: Only checked.}
      portside_proxy_password: {type: raw, description: Only checked.}
      portside_no_proxy: {type: raw, description: Only checked.}
      portside_ca_certificates: {type: raw, description: Only checked.}
      portside_proxy_components: {type: raw, description: Only checked.}
      portside_proxy_expose_credentials: {type: raw, description: Only checked.}
      portside_proxy_namespaces: {type: raw, description: Only checked.}
      portside_kubeconfig_proxy_url: {type: raw, description: Only checked.}
      portside_kubeconfig_context: {type: raw, description: Only checked.}
      portside_download_mirrors: {type: raw, description: Only checked.}
      portside_architectures: {type: raw, description: Only checked.}
      portside_node_labels: {type: raw, description: Only checked.}
      portside_node_taints: {type: raw, description: Only checked.}
      portside_packages: {type: raw, description: Only checked.}
      portside_schedule_on_control_planes: {type: raw, description: Only checked.}
      portside_service_cidr: {type: raw, description: Only checked.}
      portside_cluster_name: {type: raw, description: Only checked.}
      portside_cluster_domain: {type: raw, description: Only checked.}
      portside_cluster_ca: {type: raw, description: Only checked.}
      portside_cert_sans: {type: raw, description: Only checked.}
      portside_control_plane_endpoint: {type: raw, description: Only checked.}
      portside_cni_manifests: {type: raw, description: Only checked.}
      portside_cni_mtu: {type: raw, description: Only checked.}
      portside_flannel_backend: {type: raw, description: Only checked.}
      portside_apiserver_args: {type: raw, description: Only checked.}
      portside_apiserver_args_exclusive: {type: raw, description: Only checked.}
      portside_controller_manager_args: {type: raw, description: Only checked.}
      portside_scheduler_args: {type: raw, description: Only checked.}
      portside_etcd_args: {type: raw, description: Only checked.}
      portside_control_plane_files: {type: raw, description: Only checked.}
      portside_apiserver_volumes: {type: raw, description: Only checked.}
      portside_corefile: {type: raw, description: Only checked.}
      portside_encrypt_secrets: {type: raw, description: Only checked.}
      portside_on_override: {type: raw, description: Only checked.}
      portside_allow_irreversible: {type: raw, description: Only checked.}
      portside_ingress_mode: {type: raw, description: Only checked.}
      portside_ingress_redirect_https: {type: raw, description: Only checked.}
      portside_ingress_extra_args: {type: raw, description: Only checked.}
      portside_ingress_labels: {type: raw, description: Only checked.}
      portside_ingress_node_selector: {type: raw, description: Only checked.}
      portside_ingress_default_certificate: {type: raw, description: Only checked.}
      portside_network_policies: {type: raw, description: Only checked.}
      portside_ingress_gateway_api: {type: raw, description: Only checked.}
      portside_manifests: {type: raw, description: Only checked.}
      portside_prune: {type: raw, description: Only checked.}
      portside_also_reset: {type: raw, description: Only checked.}
      portside_remove_nodes: {type: raw, description: Only checked.}
      portside_backup_keep: {type: raw, description: Only checked.}
      portside_adopt_output: {type: raw, description: Only checked.}
      portside_take_over: {type: raw, description: Only checked.}
      portside_serial: {type: raw, description: Only checked.}
      portside_drain_timeout: {type: raw, description: Only checked.}
      portside_support_bundle: {type: raw, description: Only checked.}
      portside_validate_output: {type: raw, description: Only checked.}
