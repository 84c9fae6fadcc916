---
- name: Make the key for Secrets
  portside.k8s.secret_encryption:
    stage: read
  when: k8s_plan.encryption.is_new and inventory_hostname == k8s_plan.encryption.source

- name: Fetch the key
  ansible.builtin.slurp:
    src: /etc/kubernetes/pki/portside-encryption.json
  delegate_to: "{{ k8s_plan.encryption.source }}"
  run_once: true
  register: _k8s_key
  no_log: true
  when: not (k8s_plan.encryption.is_new and ansible_check_mode)

- name: Take the API servers through each stage, one at a time
  ansible.builtin.include_role:
    name: portside.k8s.node_by_node
  vars:
    _k8s_tasks: encryption_one.yml
    _k8s_hosts: "{{ k8s_plan.encryption.stages[_k8s_stage] }}"
  loop: "{{ k8s_plan.encryption.stages | list }}"
  loop_control:
    loop_var: _k8s_stage
