---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  tags: always
  vars:
    _k8s_report: false

- name: Write the offline bundle
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  strategy: linear
  tasks:
    - name: Fetch all that the inventory needs  # noqa: run-once[task]
      portside.k8s.offline_bundle:
      run_once: true
