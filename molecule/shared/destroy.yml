---
- name: Destroy
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Take the lab down
      ansible.builtin.command:
        argv: ["{{ playbook_dir }}/../../tests/lab/labctl", down]
      changed_when: true
