---
- name: Upgrade, in the stage {{ k8s_upgrade_stage }}
  portside.k8s.node_upgrade:
    stage: "{{ k8s_upgrade_stage }}"
    kubernetes_version: "{{ k8s_plan.cluster.kubernetes_version }}"
    versions: "{{ k8s_plan.cluster.versions }}"
    checksums: "{{ k8s_plan.hosts[inventory_hostname].checksums }}"
    config: "{{ query('portside.k8s.kubeadm_documents') }}"
    images: "{{ k8s_plan.upgrade.images['control_plane' if 'control_plane' in group_names else 'worker'] }}"
    on_override: "{{ k8s_plan.cluster.on_override }}"
  register: k8s_upgrade
