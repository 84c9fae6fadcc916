---
- name: Approve the kubelets' requests for their serving certificates
  portside.k8s.kubelet_certificates:
    from_plan: true
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
