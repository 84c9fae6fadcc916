---
- name: Leave the host out
  ansible.builtin.meta: end_host
