---
- name: Update the control plane
  portside.k8s.kubeadm_init:
    from_plan: true
    checkpoint: true
  register: _k8s_init
