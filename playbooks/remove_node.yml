---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    _k8s_writes: [artifacts]
    _k8s_report: false
    _k8s_confirm: This takes the nodes out of the cluster, and deletes what is on them.

- name: Remove nodes
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  tasks:
    - name: Remove the nodes
      ansible.builtin.import_role:
        name: portside.k8s.removal
        rolespec_validate: false  # the settings are checked already
