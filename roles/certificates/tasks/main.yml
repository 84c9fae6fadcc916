---
# Everywhere before any restart: with expired certificates, etcd has no quorum until most members have new ones.
- name: Renew the control planes' certificates
  portside.k8s.node_certificates:
    stage: renew
  register: k8s_certificates
  when: inventory_hostname in k8s_plan.members

# Includes that differ in their item run one after the other, and the first failure ends the play.
- name: Restart one control plane after the other
  ansible.builtin.include_tasks: restart.yml
  loop: "{{ k8s_plan.control_planes | select('eq', inventory_hostname) }}"

- name: Certify the kubelets again whose certificate has expired
  when: true in k8s_plan.members | map('extract', hostvars, ['k8s_certificates', 'kubelet_expired'])
  block:
    - name: Make short-lived credentials
      portside.k8s.join_credentials:
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      register: k8s_join
      no_log: true

    - name: Have the cluster certify them
      portside.k8s.node_certificates:
        stage: rejoin
        token: "{{ k8s_join.token }}"
      when: k8s_certificates.kubelet_expired | default(false)
  always:
    - name: Revoke the credentials
      portside.k8s.join_credentials:
        state: absent
        token_id: "{{ k8s_join.token_id }}"
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      when: k8s_join.token_id | default(none) is not none

- name: Renew the kubelets' serving certificates, where the cluster signs them
  when: k8s_plan.signed_kubelets | length > 0
  block:
    - name: Have the kubelets ask for new ones
      portside.k8s.node_certificates:
        stage: serving
      when: inventory_hostname in k8s_plan.members

    - name: Approve their requests
      portside.k8s.kubelet_certificates:
        nodes: "{{ k8s_plan.signed_kubelets }}"
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true

- name: Refresh the controller's kubeconfig
  ansible.builtin.import_tasks: ../../control_plane/tasks/artifacts.yml
  vars:
    k8s_has_kubeconfig: true

- name: Wait until the cluster works again
  portside.k8s.cluster_verify:
    nodes: "{{ k8s_plan.members | map('extract', hostvars, ['ansible_facts', 'k8s_node', 'registered_name']) | select }}"
    require_network: "{{ k8s_plan.cluster.cni != 'none' }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true

- name: Read the certificates as they are now
  portside.k8s.node_certificates:
  register: k8s_now
  when: inventory_hostname in k8s_plan.members

- name: Report
  ansible.builtin.debug:
    msg: "{{ k8s_now.report }}"
  when: inventory_hostname in k8s_plan.members
