---
- name: Update the workers' kubelets
  ansible.builtin.import_tasks: change_kubelets.yml
  vars:
    _k8s_checkpoint: false

- name: Report the workers that were left out
  ansible.builtin.import_tasks: report_kubelets.yml
