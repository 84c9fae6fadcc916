---
- name: Give each node its old settings back, one after the other
  portside.k8s.node_rollback:
    state: undone
  throttle: 1
  any_errors_fatal: false

- name: Stop
  ansible.builtin.fail:
    msg: >-
      The change stopped at its first failure, which is shown above. Each node has its old settings again,
      unless a message above says otherwise.
