---
- name: Give the namespaces the proxy
  portside.k8s.proxy_namespaces:
    from_plan: true
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
