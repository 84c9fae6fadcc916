---
- name: Join them with credentials that last for this run
  block:
    - name: Make short-lived credentials for control planes
      portside.k8s.join_credentials:
        control_plane: true
        ttl: 1h
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      register: k8s_join
      no_log: true

    # etcd takes one new member at a time, and one whose join was interrupted holds that place.
    - name: Turn to the first new control plane
      ansible.builtin.include_tasks: join_one.yml
      when: inventory_hostname == k8s_plan.joining_control_planes[0]

    - name: Turn to each further new one
      ansible.builtin.include_tasks: join_one.yml
      loop: "{{ k8s_plan.joining_control_planes[1:] | select('eq', inventory_hostname) }}"
  always:
    - name: Revoke the control planes' credentials
      portside.k8s.join_credentials:
        state: absent
        token_id: "{{ k8s_join.token_id }}"
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      when: k8s_join.token_id | default(none) is not none
