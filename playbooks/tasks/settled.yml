---
- name: Keep the artifacts
  ansible.builtin.import_tasks: ../../roles/control_plane/tasks/artifacts.yml
  vars:
    k8s_has_kubeconfig: true

- name: Report
  ansible.builtin.import_tasks: ../../roles/verify/tasks/main.yml

- name: Skip the roles
  ansible.builtin.meta: end_play
