---
- name: Join the new control planes
  block:
    - name: Make short-lived credentials for control planes
      portside.k8s.join_credentials:
        control_plane: true
        ttl: 1h
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      register: _k8s_join
      no_log: true

    # etcd takes one new member at a time, and one whose join was interrupted holds that place.
    - name: Join one control plane at a time
      ansible.builtin.import_role:
        name: portside.k8s.node_by_node
      vars:
        _k8s_tasks: join_one.yml
        _k8s_hosts: "{{ k8s_plan.joining_control_planes }}"
  always:
    - name: Revoke the control planes' credentials
      portside.k8s.join_credentials:
        state: absent
        token_id: "{{ _k8s_join.token_id }}"
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      when: _k8s_join.token_id | default(none) is not none
