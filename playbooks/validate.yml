---
# localhost is in the pattern so that an empty inventory is refused, not skipped.
- name: Check the inventory
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  strategy: linear
  tasks:
    # The other playbooks import this one, and set these variables.
    - name: Check the settings  # noqa: run-once[task]
      portside.k8s.validate:
        confirm: "{{ _k8s_confirm | default(omit) }}"
        writes: "{{ _k8s_writes | default([]) }}"
        installs: "{{ _k8s_installs | default(false) }}"
        has_tags: "{{ _k8s_has_tags | default(false) }}"
        report: "{{ _k8s_report | default(true) }}"
      run_once: true
      register: _k8s_validated
