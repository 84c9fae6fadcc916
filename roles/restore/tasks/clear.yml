---
- name: Clear the control planes, and the workers that the backup does not know{{ ' (dry run)' if k8s_asking else '' }}
  portside.k8s.cluster_restore:
    stage: clear
    control_plane: "{{ 'control_plane' in group_names }}"
    config: "{{ query('portside.k8s.kubeadm_documents') | selectattr('kind', 'eq', 'ClusterConfiguration') }}"
  register: k8s_cleared
  changed_when: k8s_cleared.changes | default([]) | length > 0 and not k8s_asking
  when: inventory_hostname in k8s_plan.cleared
