---
- name: Back up etcd, the CAs and the encryption keys
  portside.k8s.cluster_backup:
    dest: "{{ k8s_plan.cluster.snapshot or k8s_plan.cluster.artifacts_dir ~ '/backups/' }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  register: _k8s_backup

- name: Summary
  portside.k8s.summary:
    notes:
      Backup: "{{ _k8s_backup.path }}"
  run_once: true
