---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    _k8s_writes: [bundle]
    _k8s_report: false

- name: Diagnose each node's proxy and mirrors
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
      register: _k8s_diagnosis
      ignore_unreachable: true
      failed_when: false

    - name: Report, and write the support bundle  # noqa: run-once[task]
      portside.k8s.diagnosis:
        registered: _k8s_diagnosis
        bundle: true
      run_once: true
