---
# localhost is in the pattern so that an empty inventory is refused, not skipped.
- name: Check the inventory
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  strategy: linear
  tasks:
    - name: Check the settings  # noqa: run-once[task]
      portside.k8s.validate:
        confirm: "{{ k8s_confirm | default(omit) }}"
        per_host: false
        writes: "{{ k8s_writes | default([]) }}"
      run_once: true
      register: k8s_validated

    - name: Show the effective settings  # noqa: run-once[task]
      ansible.builtin.debug:
        var: k8s_validated.settings
        verbosity: "{{ k8s_settings_verbosity | default(0) }}"
      run_once: true
