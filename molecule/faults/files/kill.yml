---
- name: Run an operation until it is killed
  hosts: cp1
  become: true
  gather_facts: false
  tasks:
    - name: Run it
      killed:
        operation: "{{ operation }}"
        options: "{{ options }}"
        step: "{{ step }}"
