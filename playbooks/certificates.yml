---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    k8s_writes: [artifacts]
    k8s_settings_verbosity: 1

- name: Report and renew the certificates
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  roles:
    - portside.k8s.certificates
