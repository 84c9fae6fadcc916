---
- name: Take part in holding the floating address
  portside.k8s.control_plane_vip:
    state: "{{ 'absent' if k8s_plan.cluster.control_plane_vip is none else 'present' }}"
    address: "{{ k8s_plan.cluster.control_plane_vip }}"
    node_address: "{{ k8s_plan.hosts[inventory_hostname].node_address }}"
