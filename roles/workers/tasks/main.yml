---
- name: Join new workers
  when: k8s_plan.joining
  block:
    - name: Make short-lived join credentials
      portside.k8s.as_planned:
        module: join_credentials
        given: {ttl: 1h}
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      register: k8s_join
      no_log: true

    - name: Join the workers
      portside.k8s.as_planned:
        module: kubeadm_join
        given: "{{ k8s_join }}"
      when: k8s_plan.hosts[inventory_hostname].joins and 'control_plane' not in group_names

  always:
    - name: Revoke the join credentials
      portside.k8s.as_planned:
        module: join_credentials
        given: {state: absent, token_id: "{{ k8s_join.token_id }}"}
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      when: k8s_join.token_id | default(none) is not none

- name: Set the nodes' labels and taints
  portside.k8s.as_planned:
    module: node_marks
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  when: k8s_plan.marks | length > 0

- name: Bring the workers' kubelets into line, in a play without the control_plane role
  ansible.builtin.include_tasks: kubelets.yml
  when: k8s_plan.built and 'portside.k8s.control_plane' not in ansible_play_role_names

- name: Report the workers that were left out
  ansible.builtin.include_tasks: unchecked.yml
  when: k8s_kubelet.msg is defined

- name: Approve the kubelets' requests for their serving certificates
  portside.k8s.as_planned:
    module: kubelet_certificates
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  when: k8s_plan.cluster.kubelet_config.serverTLSBootstrap | default(false)
