---
- name: Set up kube-network-policies
  portside.k8s.network_policies:
    from_plan: true
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
