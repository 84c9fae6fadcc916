---
- name: Install packages, containerd and Kubernetes
  portside.k8s.node_prepare:
    kubernetes_version: "{{ k8s_plan.cluster.kubernetes_version }}"
    versions: "{{ k8s_plan.cluster.versions }}"
    swap: "{{ k8s_plan.cluster.swap }}"
    node_port_range: "{{ k8s_plan.cluster.node_port_range }}"
    extra_packages: "{{ k8s_plan.packages + k8s_plan.hosts[inventory_hostname].packages }}"
    image_repository: "{{ k8s_plan.image_repository }}"
    pause_image: "{{ k8s_plan.cluster.images.pause | default(omit) }}"
    registry_mirrors: "{{ lookup('portside.k8s.setting', 'registry_mirrors') }}"
    checksums: "{{ k8s_plan.hosts[inventory_hostname].checksums }}"
    containerd: "{{ k8s_plan.hosts[inventory_hostname].containerd }}"
    containerd_config: "{{ lookup('portside.k8s.setting', 'containerd_config') }}"
    node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
    node_address: "{{ k8s_plan.hosts[inventory_hostname].node_address }}"
    checkpoint: "{{ k8s_checkpoint | default(false) }}"
    firewall: "{{ k8s_plan.cluster.firewall }}"
    firewall_for:
      node_networks: "{{ k8s_plan.node_networks }}"
      # Under --limit, the plan may lack the networks of the nodes that it does not see.
      exclusive: "{{ k8s_plan.cluster.node_cidrs | length > 0 or k8s_plan.inventory_hosts is subset(k8s_plan.hosts) }}"
      pod_cidr: "{{ k8s_plan.cluster.pod_cidr }}"
      cni: "{{ k8s_plan.cluster.cni }}"
      control_plane: "{{ 'control_plane' in group_names }}"
      control_plane_vip: "{{ k8s_plan.cluster.control_plane_vip or omit }}"
      public_ports: >-
        {{ [] if k8s_plan.cluster.ingress == 'none'
           else [k8s_plan.cluster.ingress_http_port, k8s_plan.cluster.ingress_https_port] }}
      reserved_ports: "{{ k8s_plan.reserved_ports }}"
      kubelet_port: "{{ k8s_plan.cluster.kubelet_config.port | default(omit) }}"
  check_mode: "{{ ansible_check_mode or k8s_asking }}"
  diff: "{{ ansible_diff_mode and not k8s_asking }}"
  changed_when: k8s_prepared.changes | default([]) | length > 0 and not k8s_asking
  register: k8s_prepared
