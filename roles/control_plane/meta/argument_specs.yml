---
# Written by `make specs`, from the settings, the steps and tools/role_specs.py.
argument_specs:
  main:
    short_description: Build or update the control plane, and fetch its kubeconfig
    description:
      - Build or update the control plane, and fetch its kubeconfig.
      - All settings are checked before a host changes. C(docs/settings.md) describes their forms.
    author: Portside maintainers
    options:
      portside_proxy_components:
        description:
          - 'Pods that get the proxy: C(apiserver), C(controller_manager), C(scheduler), C(traefik).'
          - It must be the same for all hosts.
        type: raw
      portside_proxy_expose_credentials:
        description:
          - Let the static pods in C(portside_proxy_components) have the proxy's password.
          - It must be the same for all hosts.
        type: raw
        default: false
      portside_kubeconfig_proxy_url:
        description:
          - C(proxy-url) for the kubeconfig on the controller.
          - It must be the same for all hosts.
        type: raw
      portside_kubeconfig_context:
        description:
          - The name of the context, the cluster and the user in the kubeconfig on the controller.
          - It must be the same for all hosts.
        type: raw
      portside_images:
        description:
          - Component to image reference.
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
      portside_node_taints:
        description:
          - Each C(key=value:Effect) or C(key:Effect). We remove only those that we set.
          - It may differ between hosts.
        type: raw
      portside_schedule_on_control_planes:
        description:
          - Whether workloads run on the control planes; by default only without workers.
          - It must be the same for all hosts.
        type: raw
      portside_pod_cidr:
        description:
          - One network, or an IPv4 and an IPv6 one. Each node gets a /24 or a /64.
          - It must be the same for all hosts.
        type: raw
        default: 10.244.0.0/16
      portside_service_cidr:
        description:
          - The Services' networks, of the same families as the pods'. The first is the primary one.
          - It must be the same for all hosts.
        type: raw
        default: 10.96.0.0/12
      portside_cluster_name:
        description:
          - The name in the kubeconfig.
          - It must be the same for all hosts.
        type: raw
        default: kubernetes
      portside_cluster_domain:
        description:
          - The DNS domain of Services.
          - It must be the same for all hosts.
        type: raw
        default: cluster.local
      portside_cluster_ca:
        description:
          - C({cert, key}) as PEM, for the first build; by default kubeadm makes one.
          - It must be the same for all hosts.
        type: raw
      portside_cert_sans:
        description:
          - Further names for the API server's certificate.
          - It must be the same for all hosts.
        type: raw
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
      portside_apiserver_args:
        description:
          - Flag name to value, or to a list for a repeated flag.
          - It must be the same for all hosts.
        type: raw
      portside_apiserver_args_exclusive:
        description:
          - Also remove flags that somebody added by hand.
          - It must be the same for all hosts.
        type: raw
        default: false
      portside_controller_manager_args:
        description:
          - 'The controller manager''s flags: name to value, or to a list for a repeated flag.'
          - It must be the same for all hosts.
        type: raw
      portside_scheduler_args:
        description:
          - 'The scheduler''s flags: name to value, or to a list for a repeated flag.'
          - It must be the same for all hosts.
        type: raw
      portside_etcd_args:
        description:
          - 'etcd''s flags: name to value, or to a list for a repeated flag.'
          - It must be the same for all hosts.
        type: raw
      portside_control_plane_files:
        description:
          - 'Files for flags to name: C(dest), C(src) or C(content), C(mode).'
          - It must be the same for all hosts.
        type: raw
      portside_apiserver_volumes:
        description:
          - 'Further mounts: C(name), C(hostPath), C(mountPath), C(readOnly), C(pathType).'
          - It must be the same for all hosts.
        type: raw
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
      portside_corefile:
        description:
          - CoreDNS's configuration; by default kubeadm's.
          - It must be the same for all hosts.
        type: raw
      portside_encrypt_secrets:
        description:
          - Encrypt Secrets in etcd. Hardening turns it on.
          - It must be the same for all hosts.
        type: raw
        default: false
      portside_hardening:
        description:
          - C(none), or C(cis).
          - It must be the same for all hosts.
        type: raw
        default: none
      portside_on_override:
        description:
          - C(error), or C(warn), for a value that would not take effect.
          - It must be the same for all hosts.
        type: raw
        default: error
      portside_allow_irreversible:
        description:
          - Allow a change that can lose data, such as dropping a key.
          - It must be the same for all hosts.
        type: raw
        default: false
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
      portside_artifacts_dir:
        description:
          - Receives the kubeconfig; relative to the inventory's folder.
          - It must be the same for all hosts.
        type: raw
        default: .portside
      portside_serial:
        description:
          - 'Workers that change or upgrade at once: a number or a share. If set, also for reboots.'
          - It must be the same for all hosts.
        type: raw
        default: 20%
      portside_drain_timeout:
        description:
          - Seconds for a node's pods to leave it.
          - It must be the same for all hosts.
        type: raw
        default: 300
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
      portside_proxy_namespaces: {type: raw, description: Only checked.}
      portside_download_mirrors: {type: raw, description: Only checked.}
      portside_registry_mirrors: {type: raw, description: Only checked.}
      portside_offline_bundle: {type: raw, description: Only checked.}
      portside_architectures: {type: raw, description: Only checked.}
      portside_offline_images: {type: raw, description: Only checked.}
      portside_versions: {type: raw, description: Only checked.}
      portside_checksums: {type: raw, description: Only checked.}
      portside_containerd: {type: raw, description: Only checked.}
      portside_containerd_config: {type: raw, description: Only checked.}
      portside_swap: {type: raw, description: Only checked.}
      portside_firewall: {type: raw, description: Only checked.}
      portside_node_labels: {type: raw, description: Only checked.}
      portside_node_kubelet_config: {type: raw, description: Only checked.}
      portside_sysctls: {type: raw, description: Only checked.}
      portside_kernel_modules: {type: raw, description: Only checked.}
      portside_packages: {type: raw, description: Only checked.}
      portside_crictl: {type: raw, description: Only checked.}
      portside_cni: {type: raw, description: Only checked.}
      portside_cni_manifests: {type: raw, description: Only checked.}
      portside_cni_mtu: {type: raw, description: Only checked.}
      portside_flannel_backend: {type: raw, description: Only checked.}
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
      portside_confirm: {type: raw, description: Only checked.}
      portside_also_reset: {type: raw, description: Only checked.}
      portside_remove_nodes: {type: raw, description: Only checked.}
      portside_snapshot: {type: raw, description: Only checked.}
      portside_backup_recipients: {type: raw, description: Only checked.}
      portside_backup_identity: {type: raw, description: Only checked.}
      portside_backup_keep: {type: raw, description: Only checked.}
      portside_adopt_output: {type: raw, description: Only checked.}
      portside_take_over: {type: raw, description: Only checked.}
      portside_support_bundle: {type: raw, description: Only checked.}
      portside_validate_output: {type: raw, description: Only checked.}
