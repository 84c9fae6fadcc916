---
# Everywhere before any restart: with expired certificates, etcd has no quorum until most members have new ones.
- name: Renew the control planes' certificates
  portside.k8s.node_certificates:
    stage: renew
  register: _k8s_renewed
  when: inventory_hostname in k8s_plan.members

- name: Restart one control plane at a time
  ansible.builtin.import_role:
    name: portside.k8s.node_by_node
  vars:
    _k8s_tasks: restart.yml
    _k8s_hosts: "{{ k8s_plan.control_planes }}"

- name: Give new certificates to the kubelets whose own have expired
  when: true in k8s_plan.members | map('extract', hostvars, ['_k8s_renewed', 'kubelet_expired'])
  block:
    - name: Make short-lived credentials
      portside.k8s.join_credentials:
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      register: _k8s_join
      no_log: true

    - name: Have the cluster sign new kubelet certificates
      portside.k8s.node_certificates:
        stage: rejoin
        token: "{{ _k8s_join.token }}"
      when: _k8s_renewed.kubelet_expired | default(false)
  always:
    - name: Revoke the credentials
      portside.k8s.join_credentials:
        state: absent
        token_id: "{{ _k8s_join.token_id }}"
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      when: _k8s_join.token_id | default(none) is not none

- name: Renew the kubelets' serving certificates, where the cluster signs them
  when: k8s_plan.signed_kubelets | length > 0
  block:
    - name: Have the kubelets ask for new serving certificates
      portside.k8s.node_certificates:
        stage: serving
      when: inventory_hostname in k8s_plan.members

    - name: Approve the kubelets' requests
      portside.k8s.kubelet_certificates:
        nodes: "{{ k8s_plan.signed_kubelets }}"
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true

- name: Fetch the kubeconfig
  ansible.builtin.slurp:
    src: /etc/kubernetes/admin.conf
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  register: _k8s_kubeconfig
  no_log: true

- name: Write the kubeconfig on the controller
  portside.k8s.artifacts:
    path: "{{ k8s_plan.cluster.artifacts_dir }}"
    kubeconfig: "{{ _k8s_kubeconfig.content }}"
    proxy_url: "{{ lookup('portside.k8s.setting', 'kubeconfig_proxy_url') }}"
    context: "{{ k8s_plan.cluster.kubeconfig_context }}"
    ca_chain: "{{ k8s_plan.cluster.cluster_ca.cert | default(omit) }}"
  run_once: true

- name: Wait until the cluster works again
  portside.k8s.cluster_verify:
    nodes: "{{ k8s_plan.members | map('extract', hostvars, ['ansible_facts', 'k8s_node', 'registered_name']) | select }}"
    require_network: "{{ k8s_plan.cluster.cni != 'none' }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true

- name: Read the certificates as they are now
  portside.k8s.node_certificates:
  register: _k8s_certificates
  when: inventory_hostname in k8s_plan.members

- name: Report when the certificates expire
  ansible.builtin.debug:
    msg: "{{ _k8s_certificates.report }}"
  when: inventory_hostname in k8s_plan.members

- name: Summary
  portside.k8s.summary:
    notes:
      Kubeconfig: "{{ k8s_plan.cluster.artifacts_dir }}/admin.conf"
  run_once: true
