---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    _k8s_report: false

- name: Reboot the nodes
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  tasks:
    - name: Reboot one node after the other
      ansible.builtin.import_role:
        name: portside.k8s.reboot
        rolespec_validate: false  # the settings are checked already
