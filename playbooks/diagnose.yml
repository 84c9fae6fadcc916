---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    k8s_writes: [bundle]
    k8s_settings_verbosity: 1

- name: Diagnose each node's way out
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  strategy: linear
  vars_files: [vars/connection.yml]
  tasks:
    # A node that is down or broken is a line of the report, and must not hide the others.
    - name: Ask for every URL that the inventory needs, and collect the logs
      portside.k8s.node_diagnose:
        bundle: true
      register: k8s_diagnosis
      ignore_unreachable: true
      failed_when: false

    - name: Report, and write the support bundle  # noqa: run-once[task]
      portside.k8s.diagnosis:
        registered: k8s_diagnosis
        bundle: true
      run_once: true
