---
# Written by `make specs`, from the settings, the steps and tools/role_specs.py.
argument_specs:
  main:
    short_description: Read the hosts and refuse what cannot work. Changes nothing
    description:
      - Read the hosts and refuse what cannot work. Changes nothing.
      - All settings are checked before a host changes. C(docs/settings.md) describes their forms.
    author: Portside maintainers
    options:
      portside_node_cidrs:
        description:
          - Networks that hold nodes now or later; by default the nodes' own subnets.
          - It must be the same for all hosts.
        type: raw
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
      portside_service_cidr:
        description:
          - The Services' networks, of the same families as the pods'. The first is the primary one.
          - It must be the same for all hosts.
        type: raw
        default: 10.96.0.0/12
      portside_control_plane_endpoint:
        description:
          - C(HOST[:PORT]); by default the floating address, or the one control plane's.
          - It must be the same for all hosts.
        type: raw
      portside_control_plane_vip:
        description:
          - A free address for several control planes to share.
          - It must be the same for all hosts.
        type: raw
      portside_timeout_scale:
        description:
          - Multiplies every wait, kubeadm's too.
          - It must be the same for all hosts.
        type: raw
        default: 1
      portside_proxy_username: {type: raw, description: Only checked.}
      portside_no_proxy: {type: raw, description: Only checked.}
      portside_ca_certificates: {type: raw, description: Only checked.}
      portside_proxy_components: {type: raw, description: Only checked.}
      portside_proxy_expose_credentials: {type: raw, description: Only checked.}
      portside_proxy_namespaces: {type: raw, description: Only checked.}
      portside_kubeconfig_context: {type: raw, description: Only checked.}
      portside_images: {type: raw, description: Only checked.}
      portside_offline_bundle: {type: raw, description: Only checked.}
      portside_architectures: {type: raw, description: Only checked.}
      portside_offline_images: {type: raw, description: Only checked.}
      portside_versions: {type: raw, description: Only checked.}
      portside_checksums: {type: raw, description: Only checked.}
      portside_containerd: {type: raw, description: Only checked.}
      portside_swap: {type: raw, description: Only checked.}
      portside_firewall: {type: raw, description: Only checked.}
      portside_node_labels: {type: raw, description: Only checked.}
      portside_node_taints: {type: raw, description: Only checked.}
      portside_sysctls: {type: raw, description: Only checked.}
      portside_kernel_modules: {type: raw, description: Only checked.}
      portside_packages: {type: raw, description: Only checked.}
      portside_crictl: {type: raw, description: Only checked.}
      portside_schedule_on_control_planes: {type: raw, description: Only checked.}
      portside_pod_cidr: {type: raw, description: Only checked.}
      portside_cluster_name: {type: raw, description: Only checked.}
      portside_cluster_domain: {type: raw, description: Only checked.}
      portside_cert_sans: {type: raw, description: Only checked.}
      portside_cni: {type: raw, description: Only checked.}
      portside_cni_mtu: {type: raw, description: Only checked.}
      portside_flannel_backend: {type: raw, description: Only checked.}
      portside_apiserver_args_exclusive: {type: raw, description: Only checked.}
      portside_apiserver_volumes: {type: raw, description: Only checked.}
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
      portside_ingress_labels: {type: raw, description: Only checked.}
      portside_ingress_node_selector: {type: raw, description: Only checked.}
      portside_network_policies: {type: raw, description: Only checked.}
      portside_ingress_gateway_api: {type: raw, description: Only checked.}
      portside_prune: {type: raw, description: Only checked.}
      portside_artifacts_dir: {type: raw, description: Only checked.}
      portside_confirm: {type: raw, description: Only checked.}
      portside_also_reset: {type: raw, description: Only checked.}
      portside_remove_nodes: {type: raw, description: Only checked.}
      portside_snapshot: {type: raw, description: Only checked.}
      portside_backup_keep: {type: raw, description: Only checked.}
      portside_adopt_output: {type: raw, description: Only checked.}
      portside_take_over: {type: raw, description: Only checked.}
      portside_serial: {type: raw, description: Only checked.}
      portside_drain_timeout: {type: raw, description: Only checked.}
      portside_support_bundle: {type: raw, description: Only checked.}
      portside_validate_output: {type: raw, description: Only checked.}
      _k8s_purpose: {type: str, description: Internal. Each role that depends on this one sets it.}
