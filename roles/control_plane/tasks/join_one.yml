---
- name: Join the control plane
  portside.k8s.kubeadm_join:
    from_plan: true
    credentials: "{{ _k8s_join }}"

- name: Give it the settings that kubeadm join leaves out
  portside.k8s.kubeadm_init:
    from_plan: true
  when: not ansible_check_mode

- name: Let it hold the floating address
  portside.k8s.control_plane_vip:
    from_plan: true
  when: k8s_plan.cluster.control_plane_vip is not none
