---
- name: Build or update the cluster
  ansible.builtin.import_playbook: portside.k8s.site
