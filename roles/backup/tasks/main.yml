---
- name: Back up etcd, the CAs and the encryption keys
  portside.k8s.cluster_backup:
    dest: "{{ k8s_plan.cluster.snapshot or k8s_plan.cluster.artifacts_dir ~ '/backups/' }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  register: k8s_backed_up

- name: Say where the backup is
  ansible.builtin.debug:
    msg:
      backup: "{{ k8s_backed_up.path }}"
  run_once: true
