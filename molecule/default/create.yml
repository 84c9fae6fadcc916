---
- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start one control plane and two workers
      ansible.builtin.command:
        argv: ["{{ playbook_dir }}/../../tests/lab/labctl", up, cp1, w1, w2]
      changed_when: true
