---
- name: Wait for the nodes, and try the cluster
  portside.k8s.as_planned:
    module: cluster_verify
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  register: k8s_verified

- name: Try DNS and the way to the next worker
  portside.k8s.as_planned:
    module: node_health
    given:
      traffic: "{{ k8s_verified.traffic }}"
  when: k8s_verified.verified and 'control_plane' not in group_names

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
      not_checked: "{{ k8s_verified.not_checked | default([]) }}"
      kubeconfig: "{{ k8s_plan.cluster.artifacts_dir }}/admin.conf"
  run_once: true
