---
- name: Wait for the nodes, and ask each public port
  portside.k8s.cluster_verify:
    nodes: "{{ k8s_plan.node_names }}"
    http_port: "{{ k8s_plan.cluster.ingress_http_port if k8s_plan.cluster.ingress != 'none' else omit }}"
    https_port: "{{ k8s_plan.cluster.ingress_https_port if k8s_plan.cluster.ingress != 'none' else omit }}"
    spread_dns: "{{ k8s_plan.joining_control_planes | length > 0 }}"
    require_network: "{{ k8s_plan.cluster.cni != 'none' }}"
    kubelet_config: "{{ k8s_plan.kubelet_config }}"
    on_override: "{{ k8s_plan.cluster.on_override }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  register: k8s_verified

- name: List the node ports in cluster.json
  portside.k8s.artifacts:
    path: "{{ k8s_plan.cluster.artifacts_dir }}"
    plan: "{{ k8s_plan }}"
    node_ports: "{{ k8s_verified.node_ports }}"
  run_once: true

- name: Say where the kubeconfig is
  ansible.builtin.debug:
    msg:
      answering: "{{ k8s_verified.answers | list or 'not checked' }}"
      kubeconfig: "{{ k8s_plan.cluster.artifacts_dir }}/admin.conf"
  run_once: true
