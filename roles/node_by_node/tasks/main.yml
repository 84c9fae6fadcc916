---
# Ansible runs includes one after the other if they differ in their loop item, and together if they do not.
- name: Start with {{ _k8s_hosts | first | default('no host') }}
  ansible.builtin.include_tasks:
    file: "{{ 'drained.yml' if _k8s_drain | default([]) | length > 0 else _k8s_file }}"
    apply:
      any_errors_fatal: true
  when: inventory_hostname in _k8s_hosts[:1]

- name: Go on with the other hosts
  ansible.builtin.include_tasks:
    file: "{{ 'drained.yml' if _k8s_drain | default([]) | length > 0 else _k8s_file }}"
    apply:
      any_errors_fatal: true
  loop: "{{ _k8s_hosts[1:] | batch(_k8s_at_once | default(1)) | select('contains', inventory_hostname) }}"
  loop_control:
    loop_var: _k8s_batch
