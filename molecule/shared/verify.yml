---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    # In this order: each file starts from the cluster that the one before leaves.
    - name: Test the cluster
      ansible.builtin.include_tasks: tasks/pytest.yml
      loop: "{{ lab_tests }}"
