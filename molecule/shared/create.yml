---
- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start the scenario's nodes
      ansible.builtin.command:
        argv: "{{ [playbook_dir ~ '/../../tests/lab/labctl', 'up'] + lab_nodes + lab_vms | default([]) | map('regex_replace', '^', '--vm=') }}"
      changed_when: true
