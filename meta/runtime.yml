---
# Written by `make specs`, from the modules and tools/runtime.py.
requires_ansible: '>=2.19.0'
action_groups:
  proxy:
    - apiserver_args
    - cni_calico
    - cni_flannel
    - cni_manifests
    - gateway_api
    - helm_release
    - ingress_traefik
    - kube_apply
    - kubeadm_init
    - kubeadm_join
    - manifests_entry
    - manifests_review
    - node_prepare
    - node_proxy
    - node_upgrade
    - proxy_namespaces
  kubeconfig:
    - cluster_info
    - cluster_nodes
    - cluster_verify
    - cni_calico
    - cni_flannel
    - cni_manifests
    - gateway_api
    - helm_release
    - image_pull
    - ingress_traefik
    - kube_apply
    - kubelet_certificates
    - manifests_entry
    - manifests_review
    - network_policies
    - node_drain
    - node_marks
    - proxy_namespaces
plugin_routing:
  modules:
    apiserver_args:
      action_plugin: portside.k8s.on_node
    cluster_endpoint:
      action_plugin: portside.k8s.on_node
    cluster_info:
      action_plugin: portside.k8s.on_node
    cluster_nodes:
      action_plugin: portside.k8s.on_node
    cluster_verify:
      action_plugin: portside.k8s.on_node
    cni_bridge:
      action_plugin: portside.k8s.on_node
    cni_calico:
      action_plugin: portside.k8s.on_node
    cni_flannel:
      action_plugin: portside.k8s.on_node
    cni_manifests:
      action_plugin: portside.k8s.on_node
    control_plane_hardening:
      action_plugin: portside.k8s.on_node
    control_plane_vip:
      action_plugin: portside.k8s.on_node
    etcd_maintenance:
      action_plugin: portside.k8s.on_node
    gateway_api:
      action_plugin: portside.k8s.on_node
    hosts_entry:
      action_plugin: portside.k8s.on_node
    image_import:
      action_plugin: portside.k8s.on_node
    image_pull:
      action_plugin: portside.k8s.on_node
    ingress_traefik:
      action_plugin: portside.k8s.on_node
    ingress_vip:
      action_plugin: portside.k8s.on_node
    join_credentials:
      action_plugin: portside.k8s.on_node
    key_rotation:
      action_plugin: portside.k8s.on_node
    kubeadm_join:
      action_plugin: portside.k8s.on_node
    kubelet_certificates:
      action_plugin: portside.k8s.on_node
    kubelet_config:
      action_plugin: portside.k8s.on_node
    manifests_entry:
      action_plugin: portside.k8s.on_node
    manifests_review:
      action_plugin: portside.k8s.on_node
    network_policies:
      action_plugin: portside.k8s.on_node
    network_policy_rules:
      action_plugin: portside.k8s.on_node
    node_certificates:
      action_plugin: portside.k8s.on_node
    node_drain:
      action_plugin: portside.k8s.on_node
    node_health:
      action_plugin: portside.k8s.on_node
    node_marks:
      action_plugin: portside.k8s.on_node
    node_prepare:
      action_plugin: portside.k8s.on_node
    node_proxy:
      action_plugin: portside.k8s.on_node
    node_reading:
      action_plugin: portside.k8s.on_node
    node_reboot:
      action_plugin: portside.k8s.on_node
    node_remove:
      action_plugin: portside.k8s.on_node
    node_reset:
      action_plugin: portside.k8s.on_node
    node_rollback:
      action_plugin: portside.k8s.on_node
    node_take_over:
      action_plugin: portside.k8s.on_node
    node_upgrade:
      action_plugin: portside.k8s.on_node
    proxy_namespaces:
      action_plugin: portside.k8s.on_node
    restore_check:
      action_plugin: portside.k8s.on_node
    secret_encryption:
      action_plugin: portside.k8s.on_node
