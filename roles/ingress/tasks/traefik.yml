---
- name: Set up the ingress
  portside.k8s.ingress_traefik:
    from_plan: true
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
