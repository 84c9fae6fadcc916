---
- name: Give a full etcd room, one member at a time
  ansible.builtin.import_role:
    name: portside.k8s.node_by_node
  vars:
    _k8s_tasks: etcd_quota_one.yml
    _k8s_hosts: "{{ k8s_plan.control_planes }}"

- name: End the alarm of the full etcd
  portside.k8s.etcd_maintenance:
    quota: "{{ k8s_plan.etcd_quota }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
