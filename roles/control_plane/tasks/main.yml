---
- name: Build or update the control plane
  portside.k8s.kubeadm_init:
    kubernetes_version: "{{ k8s_plan.cluster.kubernetes_version }}"
    pod_cidr: "{{ k8s_plan.cluster.pod_cidr }}"
    service_cidr: "{{ k8s_plan.cluster.service_cidr }}"
    cluster_name: "{{ k8s_plan.cluster.cluster_name }}"
    cluster_domain: "{{ k8s_plan.cluster.cluster_domain }}"
    cert_sans: "{{ k8s_plan.cluster.cert_sans }}"
    control_plane_endpoint: "{{ k8s_plan.cluster.control_plane_endpoint }}"
    corefile: "{{ k8s_plan.cluster.corefile }}"
    node_port_range: "{{ k8s_plan.cluster.node_port_range }}"
    apiserver_args: "{{ k8s_plan.cluster.apiserver_args }}"
    apiserver_args_exclusive: "{{ k8s_plan.cluster.apiserver_args_exclusive }}"
    proxy_components: "{{ k8s_plan.cluster.proxy_components }}"
    proxy_expose_credentials: "{{ k8s_plan.cluster.proxy_expose_credentials }}"
    config: "{{ k8s_plan.kubeadm_documents }}"
    schedulable: "{{ k8s_plan.schedulable }}"
    node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
    node_address: "{{ k8s_plan.hosts[inventory_hostname].node_address }}"
  when: inventory_hostname == k8s_plan.control_plane

- name: Fetch the kubeconfig
  ansible.builtin.slurp:
    src: /etc/kubernetes/admin.conf
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  register: k8s_kubeconfig
  no_log: true
  when: k8s_plan.built or not ansible_check_mode

- name: Write the artifacts on the controller
  portside.k8s.artifacts:
    path: "{{ k8s_plan.cluster.artifacts_dir }}"
    plan: "{{ k8s_plan }}"
    kubeconfig: "{{ k8s_kubeconfig.content | default(omit) }}"
    proxy_url: "{{ lookup('portside.k8s.setting', 'kubeconfig_proxy_url') }}"
  run_once: true
