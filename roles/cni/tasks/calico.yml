---
- name: Install Calico
  portside.k8s.cni_calico:
    from_plan: true
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
