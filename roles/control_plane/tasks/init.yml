---
# One task for both modules, as Ansible starts no task until every host has finished the one before.
- name: Run kubeadm init{{ ', and prepare the other nodes meanwhile' if k8s_plan.overlaps else '' }}
  action: >-
    {{ 'portside.k8s.kubeadm_init' if inventory_hostname == k8s_plan.control_plane else 'portside.k8s.node_prepare' }}
  args:
    from_plan: true
  when: inventory_hostname == k8s_plan.control_plane or k8s_plan.overlaps
