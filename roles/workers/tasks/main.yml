---
- name: Join new workers
  when: k8s_plan.joining
  block:
    - name: Make short-lived join credentials
      portside.k8s.join_credentials:
        ttl: 1h
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      register: k8s_join
      no_log: true

    - name: Join the workers
      portside.k8s.kubeadm_join:
        endpoint: "{{ k8s_plan.cluster.control_plane_endpoint }}"
        token: "{{ k8s_join.token }}"
        ca_cert_hashes: "{{ k8s_join.ca_cert_hashes }}"
        node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
        node_address: "{{ k8s_plan.hosts[inventory_hostname].node_address }}"
      when: inventory_hostname != k8s_plan.control_plane and k8s_plan.hosts[inventory_hostname].joins

  always:
    - name: Revoke the join credentials
      portside.k8s.join_credentials:
        state: absent
        token_id: "{{ k8s_join.token_id }}"
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      when: k8s_join.token_id | default(none) is not none

- name: Set the nodes' labels and taints
  portside.k8s.node_marks:
    nodes: "{{ k8s_plan.marks }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true

- name: Bring the workers' kubelets into line
  vars:
    # From the rehearsal, where --limit leaves the control plane out.
    k8s_kubelet_patch: >-
      {{ hostvars[k8s_plan.control_plane].k8s_init.kubelet_patch | default(k8s_init.kubelet_patch) | default(none) }}
  when:
    - k8s_plan.built
    - inventory_hostname != k8s_plan.control_plane
    - k8s_kubelet_patch is mapping
  block:
    - name: Ask what they would change
      ansible.builtin.import_tasks: kubelet.yml
      vars:
        k8s_asking: true

    # Includes that differ in their item run one after the other, and the first failure ends the play.
    - name: Change them one by one
      ansible.builtin.include_tasks: kubelet.yml
      vars:
        k8s_asking: false
      loop: "{{ [inventory_hostname] }}"
      when: k8s_kubelet.changes | length > 0
