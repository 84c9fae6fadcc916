---
# The public names of release 0.1.0. A later release adds its own, and none is ever taken out.
module:
  apiserver_args:
    options: [allow_irreversible, args, ca_certificates, exclusive, http_proxy, https_proxy, no_proxy, node_port_range,
              node_port_reserved, on_override, on_override=error, on_override=warn, proxy_expose_credentials,
              proxy_password, proxy_username, state, state=absent, state=present, use_proxy, volumes]
    returns: [args, changes, overrides, restarted, unmanaged]
  backup_info:
    options: [src]
    returns: [backup, path]
  cluster_backup:
    options: [dest]
    returns: [changes, path]
  cluster_endpoint:
    options: [endpoint]
    returns: [changes]
  cluster_info:
    options: [kubeconfig]
    returns: [certificates, disagreements, healthy, node_port_range, node_ports, nodes, not_checked, problems, report,
              stray_manifests, versions]
  cluster_nodes:
    options: [expect, kubeconfig, wait_timeout]
    returns: [nodes]
  cluster_restore:
    options: [config, kept_nodes, kubernetes_version, node_address, node_name, nodes, src, stage, stage=clear,
              stage=install, stage=unpack]
    returns: [changes]
  cluster_verify:
    options: [http_port, https_port, kubeconfig, kubelet_config, nodes, on_override, on_override=error,
              on_override=warn, require_network, spread_dns, wait_timeout]
    returns: [answers, node_ports, overrides, verified]
  cni_bridge:
    options: [nodes, only_members, pod_cidr]
    returns: [changes, pod_subnet, routes]
  cni_calico:
    options: [ca_certificates, checksum, download_mirrors, http_proxy, https_proxy, images, kubeconfig, no_proxy,
              pod_cidr, proxy_password, proxy_username, src, tolerations, use_proxy, version, wait, wait_timeout]
    returns: [changes, objects]
  cni_flannel:
    options: [ca_certificates, checksum, cni_plugin_image, download_mirrors, http_proxy, https_proxy, image, kubeconfig,
              no_proxy, pod_cidr, proxy_password, proxy_username, src, tolerations, use_proxy, version, wait,
              wait_timeout]
    returns: [changes, objects]
  cni_manifests:
    options: [ca_certificates, download_mirrors, http_proxy, https_proxy, kubeconfig, no_proxy, pod_cidr,
              proxy_password, proxy_username, service_cidr, sources, tolerations, use_proxy, wait, wait_timeout]
    returns: [changes, objects]
  control_plane_vip:
    options: [address, node_address, state, state=absent, state=present]
    returns: [changes]
  gateway_api:
    options: [ca_certificates, checksum, download_mirrors, http_proxy, https_proxy, kubeconfig, no_proxy,
              proxy_password, proxy_username, use_proxy, version]
    returns: [changes, objects]
  hosts_entry:
    options: []
    returns: [changes]
  image_pull:
    options: [images, kubeconfig, node_name, timeout]
    returns: [changes]
  ingress_traefik:
    options: [default_certificate, extra_args, gateway_api, http_port, https_port, image, kubeconfig, labels, mode,
              mode=host_port, mode=node_port, node_selector, redirect_https, state, state=absent, state=present,
              tolerations, version, wait, wait_timeout]
    returns: [addresses, changes, objects]
  join_credentials:
    options: [control_plane, state, state=absent, state=present, token_id, ttl]
    returns: [ca_cert_hashes, certificate_key, changes, endpoint, handover, token, token_id]
  kube_apply:
    options: [ca_certificates, definition, download_mirrors, http_proxy, https_proxy, kubeconfig, no_proxy,
              proxy_password, proxy_username, recursive, remote_src, src, state, state=absent, state=present, use_proxy,
              wait, wait_timeout]
    returns: [changes, node_ports, objects]
  kubeadm_init:
    options: [allow_irreversible, apiserver_args, apiserver_args_exclusive, apiserver_volumes, ca_certificates,
              cert_sans, checkpoint, cluster_domain, cluster_name, config, control_plane_endpoint, control_plane_files,
              controller_manager_args, corefile, encrypt_secrets, etcd_args, http_proxy, https_proxy,
              kubernetes_version, no_proxy, node_address, node_name, node_port_exempt, node_port_range,
              node_port_reserved, on_override, on_override=error, on_override=warn, pod_cidr, proxy_components,
              proxy_expose_credentials, proxy_password, proxy_username, schedulable, scheduler_args, service_cidr,
              token, token_ttl, use_proxy]
    returns: [ca_cert_hashes, changes, endpoint, kubeadm_warnings, kubeconfig, kubelet_patch, node_name, overrides]
  kubeadm_join:
    options: [ca_cert_hashes, ca_certificates, certificate_key, config, control_plane, endpoint, handover, http_proxy,
              https_proxy, no_proxy, node_address, node_name, proxy_password, proxy_username, token, use_proxy]
    returns: [changes, kubeadm_warnings, node_name]
  kubelet_config:
    options: [checkpoint, config]
    returns: [changes, restarted]
  node_certificates:
    options: [stage, stage=rejoin, stage=renew, stage=report, stage=restart, token]
    returns: [certificates, changes, kubelet_expired, report]
  node_diagnose:
    options: [bundle, cluster_no_proxy, quick, wanted]
    returns: [bundle, differences, hosts_to_allow, no_proxy_limits, requests]
  node_drain:
    options: [force, kubeconfig, node_name, state, state=drained, state=open, timeout]
    returns: [changes]
  node_facts:
    options: [control_plane_endpoint, control_plane_vip, node_address, node_name, report_problems, service_cidr]
    returns: [ansible_facts, ansible_facts.k8s_node]
  node_marks:
    options: [kubeconfig, nodes, wait_timeout]
    returns: [changes]
  node_prepare:
    options: [ca_certificates, checkpoint, checksums, containerd, containerd=existing, containerd=package,
              containerd=upstream, containerd_config, download_mirrors, extra_packages, firewall, firewall=ignore,
              firewall=open, firewall_for, firewall_for.cni, firewall_for.control_plane, firewall_for.control_plane_vip,
              firewall_for.exclusive, firewall_for.kubelet_port, firewall_for.node_networks, firewall_for.pod_cidr,
              firewall_for.public_ports, firewall_for.reserved_ports, http_proxy, https_proxy, image_repository,
              kubernetes_version, no_proxy, node_address, node_name, node_port_range, pause_image, proxy_password,
              proxy_username, registry_mirrors, swap, swap=allow, swap=disable, swap=fail, use_proxy, versions]
    returns: [changes]
  node_proxy:
    options: [ca_certificates, check_urls, cluster_no_proxy, download_mirrors, http_proxy, https_proxy, no_proxy,
              proxy_password, proxy_username, services, state, state=absent, state=present, use_proxy]
    returns: [changes, http_proxy, https_proxy, no_proxy, no_proxy_limits, restarted]
  node_remove:
    options: [drain_timeout, keep_nodes, may_be_absent, nodes]
    returns: [changes]
  node_reset:
    options: [leave_etcd]
    returns: [changes]
  node_rollback:
    options: [state, state=kept, state=undone]
    returns: [changes]
  node_upgrade:
    options: [ca_certificates, checksums, config, download_mirrors, http_proxy, https_proxy, images, kubernetes_version,
              no_proxy, on_override, on_override=error, on_override=warn, proxy_password, proxy_username, stage,
              stage=check, stage=fetch, stage=install, stage=kubeadm, stage=restart, use_proxy, versions]
    returns: [changes, images, pending]
  secret_encryption:
    options: [allow_irreversible, key_file, stage, stage=drop, stage=read, stage=rewrite, stage=write]
    returns: [changes]
filter:
  bypasses_proxy:
    options: [_input, no_proxy]
    returns: [_value]
  no_proxy:
    options: [_input]
    returns: [_value]
lookup:
  setting:
    options: [_terms, host]
    returns: [_raw]
role: [backup, certificates, cni, control_plane, ingress, manifests, node, plan, proxy, removal, restore, upgrade,
       verify, workers]
playbook: [backup, certificates, diagnose, remove_node, reset, restore, site, upgrade, validate, verify]
setting: [portside_allow_irreversible, portside_apiserver_args, portside_apiserver_args_exclusive,
          portside_apiserver_volumes, portside_artifacts_dir, portside_ca_certificates, portside_cert_sans,
          portside_checksums, portside_cluster_config, portside_cluster_domain, portside_cluster_name, portside_cni,
          portside_cni_manifests, portside_confirm, portside_containerd, portside_containerd_config,
          portside_control_plane_endpoint, portside_control_plane_files, portside_control_plane_vip,
          portside_controller_manager_args, portside_corefile, portside_download_mirrors, portside_drain_timeout,
          portside_encrypt_secrets, portside_etcd_args, portside_firewall, portside_http_proxy, portside_https_proxy,
          portside_images, portside_ingress, portside_ingress_default_certificate, portside_ingress_extra_args,
          portside_ingress_gateway_api, portside_ingress_http_port, portside_ingress_https_port,
          portside_ingress_labels, portside_ingress_mode, portside_ingress_node_selector,
          portside_ingress_redirect_https, portside_kube_proxy_config, portside_kubeconfig_proxy_url,
          portside_kubelet_config, portside_kubernetes_version, portside_manifests, portside_no_proxy,
          portside_node_address, portside_node_cidrs, portside_node_labels, portside_node_name,
          portside_node_port_range, portside_node_port_reserved, portside_node_taints, portside_on_override,
          portside_pod_cidr, portside_proxy_components, portside_proxy_expose_credentials, portside_proxy_password,
          portside_proxy_username, portside_registry_mirrors, portside_remove_nodes, portside_scheduler_args,
          portside_serial, portside_service_cidr, portside_snapshot, portside_support_bundle, portside_swap,
          portside_validate_output, portside_versions]
action_group:
  proxy: [apiserver_args, cni_calico, cni_flannel, cni_manifests, gateway_api, kube_apply, kubeadm_init, kubeadm_join,
          node_prepare, node_proxy, node_upgrade]
  kubeconfig: [cluster_info, cluster_nodes, cluster_verify, cni_calico, cni_flannel, cni_manifests, gateway_api,
               image_pull, ingress_traefik, kube_apply, node_drain, node_marks]
