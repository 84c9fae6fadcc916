---
- name: Try the new settings on the control plane, without changing it
  portside.k8s.kubeadm_init:
    from_plan: true
    # The node still has its old proxy, by which the pods must not be judged.
    proxy_components: []
  delegate_to: "{{ k8s_plan.rehearsals[inventory_hostname] | default(inventory_hostname) }}"
  check_mode: true
  diff: false
  changed_when: false
  register: _k8s_init
  when: inventory_hostname in k8s_plan.rehearsals
