---
- name: Wait for the nodes, and ask each public port
  portside.k8s.as_planned:
    module: cluster_verify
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
