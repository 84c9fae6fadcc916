---
# Every host passes here for each batch, which keeps the batches in their order.
- name: Turn to {{ k8s_batch | join(', ') }}
  ansible.builtin.include_tasks: node.yml
  when: inventory_hostname in k8s_batch and k8s_is_pending
