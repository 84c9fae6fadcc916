---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    _k8s_report: false

- name: Replace the key of Secrets
  hosts: control_plane
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  tasks:
    - name: Rotate the key
      ansible.builtin.import_role:
        name: portside.k8s.key_rotation
        rolespec_validate: false  # the settings are checked already
