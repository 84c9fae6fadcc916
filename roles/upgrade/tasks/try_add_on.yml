---
- name: Make a dry run of {{ _k8s_module }}
  action: portside.k8s.{{ _k8s_module }}
  args:
    from_plan: true
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  check_mode: true
  diff: false
  changed_when: false
