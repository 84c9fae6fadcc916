---
- name: Join the control plane
  portside.k8s.as_planned:
    module: kubeadm_join
    given: "{{ k8s_join }}"

- name: Give it what kubeadm does not
  ansible.builtin.import_tasks: kubeadm_init.yml
  when: not ansible_check_mode

- name: Let it hold the floating address
  ansible.builtin.import_tasks: vip.yml
  when: k8s_plan.cluster.control_plane_vip is not none
