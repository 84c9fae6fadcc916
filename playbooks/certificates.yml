---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    _k8s_writes: [artifacts]
    _k8s_report: false

- name: Report and renew the certificates
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  tasks:
    - name: Renew the certificates
      ansible.builtin.import_role:
        name: portside.k8s.certificates
        rolespec_validate: false  # the settings are checked already
