---
- name: Install your pod network
  portside.k8s.cni_manifests:
    from_plan: true
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
