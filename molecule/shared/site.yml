---
- name: Converge
  ansible.builtin.import_playbook: portside.k8s.site
