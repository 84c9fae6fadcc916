---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    _k8s_report: false

- name: Defragment etcd
  hosts: control_plane
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  vars:
    _k8s_purpose: operate
  roles:
    - portside.k8s.plan
  tasks:
    - name: Defragment one member after the other, and end the alarm of a full etcd  # noqa: run-once[task]
      portside.k8s.etcd_maintenance:
        defragment: true
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true

    - name: Summary  # noqa: run-once[task]
      portside.k8s.summary:
      run_once: true
