---
- name: Install packages, containerd and Kubernetes
  portside.k8s.as_planned:
    module: node_prepare
    checkpoint: "{{ k8s_checkpoint | default(false) }}"
  check_mode: "{{ ansible_check_mode or k8s_asking }}"
  diff: "{{ ansible_diff_mode and not k8s_asking }}"
  changed_when: k8s_prepared.changes | default([]) | length > 0 and not k8s_asking
  register: k8s_prepared
