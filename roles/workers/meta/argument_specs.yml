---
# Written by `make specs`, from the settings, the steps and tools/role_specs.py.
argument_specs:
  main:
    short_description: Join the workers that are not in the cluster yet
    description:
      - Join the workers that are not in the cluster yet.
      - All settings are checked before a host changes. C(docs/settings.md) describes their forms.
    author: Portside maintainers
    options:
      portside_kubernetes_version:
        description:
          - Required. The full version, with or without C(v).
          - It must be the same for all hosts.
        type: raw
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
      portside_node_labels:
        description:
          - Label to value. We remove only those that we set.
          - It may differ between hosts.
        type: raw
      portside_node_taints:
        description:
          - Each C(key=value:Effect) or C(key:Effect). We remove only those that we set.
          - It may differ between hosts.
        type: raw
      portside_control_plane_endpoint:
        description:
          - C(HOST[:PORT]); by default the floating address, or the one control plane's.
          - It must be the same for all hosts.
        type: raw
      portside_kubelet_config:
        description:
          - Merged into the KubeletConfiguration.
          - It must be the same for all hosts.
        type: raw
      portside_serial:
        description:
          - 'Workers that change or upgrade at once: a number or a share. If set, also for reboots.'
          - It must be the same for all hosts.
        type: raw
        default: 20%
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
      portside_node_cidrs: {type: raw, description: Only checked.}
      portside_ca_certificates: {type: raw, description: Only checked.}
      portside_proxy_components: {type: raw, description: Only checked.}
      portside_proxy_expose_credentials: {type: raw, description: Only checked.}
      portside_proxy_namespaces: {type: raw, description: Only checked.}
      portside_kubeconfig_proxy_url: {type: raw, description: Only checked.}
      portside_kubeconfig_context: {type: raw, description: Only checked.}
      portside_download_mirrors: {type: raw, description: Only checked.}
      portside_registry_mirrors: {type: raw, description: Only checked.}
      portside_images: {type: raw, description: Only checked.}
      portside_offline_bundle: {type: raw, description: Only checked.}
      portside_architectures: {type: raw, description: Only checked.}
      portside_offline_images: {type: raw, description: Only checked.}
      portside_versions: {type: raw, description: Only checked.}
      portside_checksums: {type: raw, description: Only checked.}
      portside_containerd: {type: raw, description: Only checked.}
      portside_containerd_config: {type: raw, description: Only checked.}
      portside_swap: {type: raw, description: Only checked.}
      portside_firewall: {type: raw, description: Only checked.}
      portside_node_kubelet_config: {type: raw, description: Only checked.}
      portside_sysctls: {type: raw, description: Only checked.}
      portside_kernel_modules: {type: raw, description: Only checked.}
      portside_packages: {type: raw, description: Only checked.}
      portside_crictl: {type: raw, description: Only checked.}
      portside_schedule_on_control_planes: {type: raw, description: Only checked.}
      portside_pod_cidr: {type: raw, description: Only checked.}
      portside_service_cidr: {type: raw, description: Only checked.}
      portside_cluster_name: {type: raw, description: Only checked.}
      portside_cluster_domain: {type: raw, description: Only checked.}
      portside_cluster_ca: {type: raw, description: Only checked.}
      portside_cert_sans: {type: raw, description: Only checked.}
      portside_control_plane_vip: {type: raw, description: Only checked.}
      portside_cni: {type: raw, description: Only checked.}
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
      portside_cluster_config: {type: raw, description: Only checked.}
      portside_kube_proxy_config: {type: raw, description: Only checked.}
      portside_corefile: {type: raw, description: Only checked.}
      portside_encrypt_secrets: {type: raw, description: Only checked.}
      portside_hardening: {type: raw, description: Only checked.}
      portside_on_override: {type: raw, description: Only checked.}
      portside_allow_irreversible: {type: raw, description: Only checked.}
      portside_node_port_range: {type: raw, description: Only checked.}
      portside_node_port_reserved: {type: raw, description: Only checked.}
      portside_ingress: {type: raw, description: Only checked.}
      portside_ingress_mode: {type: raw, description: Only checked.}
      portside_ingress_http_port: {type: raw, description: Only checked.}
      portside_ingress_https_port: {type: raw, description: Only checked.}
      portside_ingress_vip: {type: raw, description: Only checked.}
      portside_ingress_tcp_services: {type: raw, description: Only checked.}
      portside_ingress_udp_services: {type: raw, description: Only checked.}
      portside_ingress_redirect_https: {type: raw, description: Only checked.}
      portside_ingress_extra_args: {type: raw, description: Only checked.}
      portside_ingress_labels: {type: raw, description: Only checked.}
      portside_ingress_node_selector: {type: raw, description: Only checked.}
      portside_ingress_default_certificate: {type: raw, description: Only checked.}
      portside_network_policies: {type: raw, description: Only checked.}
      portside_ingress_gateway_api: {type: raw, description: Only checked.}
      portside_manifests: {type: raw, description: Only checked.}
      portside_prune: {type: raw, description: Only checked.}
      portside_artifacts_dir: {type: raw, description: Only checked.}
      portside_confirm: {type: raw, description: Only checked.}
      portside_also_reset: {type: raw, description: Only checked.}
      portside_remove_nodes: {type: raw, description: Only checked.}
      portside_snapshot: {type: raw, description: Only checked.}
      portside_backup_recipients: {type: raw, description: Only checked.}
      portside_backup_identity: {type: raw, description: Only checked.}
      portside_backup_keep: {type: raw, description: Only checked.}
      portside_adopt_output: {type: raw, description: Only checked.}
      portside_take_over: {type: raw, description: Only checked.}
      portside_drain_timeout: {type: raw, description: Only checked.}
      portside_support_bundle: {type: raw, description: Only checked.}
      portside_validate_output: {type: raw, description: Only checked.}
