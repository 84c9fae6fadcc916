---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    k8s_writes: [backup]
    k8s_settings_verbosity: 1

- name: Back up the cluster
  hosts: control_plane
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  vars:
    k8s_spares_the_dead: true
  roles:
    - portside.k8s.backup
