---
- name: Prepare
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Test the bare hosts
      ansible.builtin.include_tasks: tasks/pytest.yml
      loop: [test_bare_hosts.py]
