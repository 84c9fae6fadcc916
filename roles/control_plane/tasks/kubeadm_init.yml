---
- name: Build or update the control plane{{ ', as a rehearsal' if k8s_rehearsal is defined else '' }}
  portside.k8s.kubeadm_init:
    kubernetes_version: "{{ k8s_plan.cluster.kubernetes_version }}"
    pod_cidr: "{{ k8s_plan.cluster.pod_cidr }}"
    service_cidr: "{{ k8s_plan.cluster.service_cidr }}"
    cluster_name: "{{ k8s_plan.cluster.cluster_name }}"
    cluster_domain: "{{ k8s_plan.cluster.cluster_domain }}"
    cert_sans: "{{ k8s_plan.cluster.cert_sans }}"
    control_plane_endpoint: "{{ omit if k8s_target in k8s_plan.moving else k8s_plan.cluster.control_plane_endpoint }}"
    corefile: "{{ k8s_plan.cluster.corefile or '' }}"
    node_port_range: "{{ k8s_plan.cluster.node_port_range }}"
    node_port_reserved: "{{ k8s_plan.reserved_ports }}"
    # The ingress role moves it to ports that the new range has.
    node_port_exempt: [portside-ingress/traefik]
    apiserver_args: "{{ k8s_plan.cluster.apiserver_args }}"
    apiserver_args_exclusive: "{{ k8s_plan.cluster.apiserver_args_exclusive }}"
    controller_manager_args: "{{ k8s_plan.cluster.controller_manager_args }}"
    scheduler_args: "{{ k8s_plan.cluster.scheduler_args }}"
    etcd_args: "{{ k8s_plan.cluster.etcd_args }}"
    apiserver_volumes: "{{ k8s_plan.cluster.apiserver_volumes }}"
    encrypt_secrets: "{{ k8s_plan.cluster.encrypt_secrets if k8s_plan.encrypts_alone else omit }}"
    on_override: "{{ k8s_plan.cluster.on_override }}"
    allow_irreversible: "{{ k8s_plan.cluster.allow_irreversible }}"
    control_plane_files: "{{ lookup('portside.k8s.setting', 'control_plane_files') }}"
    # In a rehearsal the node still has its old proxy, by which the pods must not be judged.
    proxy_components: "{{ [] if k8s_rehearsal is defined else k8s_plan.cluster.proxy_components }}"
    proxy_expose_credentials: "{{ k8s_plan.cluster.proxy_expose_credentials }}"
    config: "{{ k8s_plan.kubeadm_documents }}"
    schedulable: "{{ k8s_plan.hosts[k8s_target].schedulable }}"
    node_name: "{{ k8s_plan.hosts[k8s_target].node_name }}"
    node_address: "{{ k8s_plan.hosts[k8s_target].node_address }}"
    checkpoint: "{{ not k8s_plan.hosts[k8s_target].joins }}"
  delegate_to: "{{ k8s_target }}"
  changed_when: k8s_init.changes | default([]) | length > 0 and k8s_rehearsal is undefined
  register: k8s_init
