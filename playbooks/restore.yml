---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  tags: always
  vars:
    _k8s_writes: [restore]
    _k8s_installs: true
    _k8s_report: false
    _k8s_confirm: This replaces all the cluster's data with the backup's.

- name: Check the backup
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  strategy: linear
  tasks:
    - name: Ask for its name  # noqa: run-once[task]
      ansible.builtin.fail:
        msg: Name the backup to restore, with -e portside_snapshot=FILE.
      run_once: true
      when: _k8s_validated.settings.cluster.snapshot is none

    - name: Check it against its checksums  # noqa: run-once[task]
      portside.k8s.backup_info:
        src: "{{ _k8s_validated.settings.cluster.snapshot }}"
        identity: "{{ _k8s_validated.settings.cluster.backup_identity }}"
      run_once: true

- name: Put the backup in place
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  tasks:
    - name: Set the proxy
      ansible.builtin.import_role:
        name: portside.k8s.proxy
        rolespec_validate: false  # the settings are checked already

    - name: Restore
      ansible.builtin.import_role:
        name: portside.k8s.restore
        rolespec_validate: false  # the settings are checked already

- name: Build the cluster on the restored data
  ansible.builtin.import_playbook: site.yml
  vars:
    _k8s_except: "{{ ['!all'] if ansible_check_mode else [] }}"
