---
- name: Install Gateway API
  portside.k8s.gateway_api:
    from_plan: true
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
