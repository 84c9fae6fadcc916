---
- name: Join the control plane
  portside.k8s.kubeadm_join:
    control_plane: true
    endpoint: "{{ k8s_plan.cluster.control_plane_endpoint }}"
    token: "{{ k8s_join.token }}"
    ca_cert_hashes: "{{ k8s_join.ca_cert_hashes }}"
    certificate_key: "{{ k8s_join.certificate_key }}"
    handover: "{{ k8s_join.handover }}"
    node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
    node_address: "{{ k8s_plan.hosts[inventory_hostname].node_address }}"

- name: Give it what kubeadm does not
  ansible.builtin.import_tasks: kubeadm_init.yml
  when: not ansible_check_mode

- name: Let it hold the floating address
  ansible.builtin.import_tasks: vip.yml
  when: k8s_plan.cluster.control_plane_vip is not none
