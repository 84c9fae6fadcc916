---
- name: Join the new workers
  block:
    - name: Make short-lived join credentials
      portside.k8s.join_credentials:
        ttl: 1h
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      register: _k8s_join
      no_log: true

    - name: Join the workers
      portside.k8s.kubeadm_join:
        from_plan: true
        credentials: "{{ _k8s_join }}"
      when: inventory_hostname in k8s_plan.joining_workers
  always:
    - name: Revoke the join credentials
      portside.k8s.join_credentials:
        state: absent
        token_id: "{{ _k8s_join.token_id }}"
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      when: _k8s_join.token_id | default(none) is not none
