---
# Written by `make specs`, from the settings, the steps and tools/role_specs.py.
argument_specs:
  main:
    short_description: Apply portside_manifests, and give pods the proxy
    description:
      - Apply portside_manifests, and give pods the proxy.
      - All settings are checked before a host changes. C(docs/settings.md) describes their forms.
    author: Portside maintainers
    options:
      portside_proxy_namespaces:
        description:
          - Each gets the Secret C(portside-proxy) and the ConfigMap C(portside-ca).
          - It must be the same for all hosts.
        type: raw
      portside_registry_mirrors:
        description:
          - Registry to its mirrors.
          - It may differ between hosts.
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
      portside_cni_manifests:
        description:
          - The pod network for C(manifests).
          - It must be the same for all hosts.
        type: raw
      portside_allow_irreversible:
        description:
          - Allow a change that can lose data, such as dropping a key.
          - It must be the same for all hosts.
        type: raw
        default: false
      portside_manifests:
        description:
          - URLs, files, folders, inline objects or charts to apply.
          - It must be the same for all hosts.
        type: raw
      portside_prune:
        description:
          - Delete what has left C(portside_manifests); otherwise it is listed.
          - It must be the same for all hosts.
        type: raw
        default: false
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
      portside_kubeconfig_proxy_url: {type: raw, description: Only checked.}
      portside_kubeconfig_context: {type: raw, description: Only checked.}
      portside_download_mirrors: {type: raw, description: Only checked.}
      portside_images: {type: raw, description: Only checked.}
      portside_architectures: {type: raw, description: Only checked.}
      portside_containerd: {type: raw, description: Only checked.}
      portside_containerd_config: {type: raw, description: Only checked.}
      portside_swap: {type: raw, description: Only checked.}
      portside_firewall: {type: raw, description: Only checked.}
      portside_node_name: {type: raw, description: Only checked.}
      portside_node_address: {type: raw, description: Only checked.}
      portside_node_labels: {type: raw, description: Only checked.}
      portside_node_taints: {type: raw, description: Only checked.}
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
      portside_control_plane_endpoint: {type: raw, description: Only checked.}
      portside_control_plane_vip: {type: raw, description: Only checked.}
      portside_cni: {type: raw, description: Only checked.}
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
      portside_kubelet_config: {type: raw, description: Only checked.}
      portside_kube_proxy_config: {type: raw, description: Only checked.}
      portside_corefile: {type: raw, description: Only checked.}
      portside_encrypt_secrets: {type: raw, description: Only checked.}
      portside_hardening: {type: raw, description: Only checked.}
      portside_on_override: {type: raw, description: Only checked.}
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
      portside_serial: {type: raw, description: Only checked.}
      portside_drain_timeout: {type: raw, description: Only checked.}
      portside_support_bundle: {type: raw, description: Only checked.}
      portside_validate_output: {type: raw, description: Only checked.}
