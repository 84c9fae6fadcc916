---
- name: Update the control plane
  portside.k8s.as_planned:
    module: kubeadm_init
    checkpoint: "{{ not k8s_plan.hosts[inventory_hostname].joins }}"
  register: k8s_init
