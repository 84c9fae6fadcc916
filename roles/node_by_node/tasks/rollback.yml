---
# Not node by node, which would stop at a failure and leave the other nodes changed.
- name: Roll back the nodes, one at a time
  portside.k8s.node_rollback:
    state: undone
  throttle: 1
  any_errors_fatal: false
  when: inventory_hostname not in k8s_plan.leaving

- name: Stop after the rollback
  ansible.builtin.fail:
    msg: >-
      The change stopped at its first failure, which is shown above. Each node has its old settings again,
      unless a message above says otherwise.
