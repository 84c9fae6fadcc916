---
- name: Make the new key, or fetch that of an unfinished rotation
  portside.k8s.key_rotation:
    stage: make
    name: "{{ k8s_plan.rotation.name }}"
  delegate_to: "{{ k8s_plan.rotation.source }}"
  run_once: true
  register: _k8s_new_key
  no_log: true

- name: Take the API servers through each stage, one at a time
  ansible.builtin.include_role:
    name: portside.k8s.node_by_node
  vars:
    _k8s_tasks: stage.yml
    _k8s_hosts: "{{ [k8s_plan.control_plane] if _k8s_stage == 'rewrite' else k8s_plan.control_planes }}"
  loop: [read, write, rewrite, drop]
  loop_control:
    loop_var: _k8s_stage

- name: Wait until the cluster works again
  portside.k8s.cluster_verify:
    nodes: "{{ k8s_plan.control_planes | map('extract', hostvars, ['ansible_facts', 'k8s_node', 'registered_name']) | select }}"
    require_network: "{{ k8s_plan.cluster.cni != 'none' }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true

- name: Summary
  portside.k8s.summary:
    notes:
      Key: "{{ k8s_plan.rotation.name }}. Earlier backups have the old key, and bring it back with them."
  run_once: true
