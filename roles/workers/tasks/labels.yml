---
- name: Set the nodes' labels and taints
  portside.k8s.node_marks:
    from_plan: true
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
