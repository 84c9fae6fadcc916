---
- name: Remove the Nodes and etcd members of the machines that new hosts replace
  portside.k8s.node_remove:
    nodes: "{{ k8s_plan.stale_nodes }}"
    may_be_absent: "{{ k8s_plan.stale_nodes }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  when: k8s_plan.stale_nodes | length > 0

- name: Remove the dead etcd members that the inventory no longer has
  portside.k8s.node_remove:
    nodes: "{{ k8s_plan.dead_members }}"
    may_be_absent: "{{ k8s_plan.dead_members }}"
    keep_nodes: true
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  when: k8s_plan.dead_members | length > 0
