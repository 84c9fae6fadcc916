---
- name: Start the Debian 13 nodes
  ansible.builtin.import_playbook: ../shared/create.yml

- name: Start the Debian 12 node
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start w1
      ansible.builtin.command:
        argv: ["{{ playbook_dir }}/../../tests/lab/labctl", up, --os, debian12, w1]
      changed_when: true
