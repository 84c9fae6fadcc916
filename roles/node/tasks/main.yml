---
- name: Prepare the new nodes, and ask the others what they would change
  ansible.builtin.import_tasks: prepare.yml
  vars:
    k8s_asking: "{{ not k8s_plan.hosts[inventory_hostname].joins }}"

# Includes that differ in their item run one after the other, and the first failure ends the play.
- name: Change the running nodes one by one
  ansible.builtin.include_tasks: prepare.yml
  vars:
    k8s_asking: false
  loop: "{{ [inventory_hostname] }}"
  when: not k8s_plan.hosts[inventory_hostname].joins and k8s_prepared.changes | length > 0
