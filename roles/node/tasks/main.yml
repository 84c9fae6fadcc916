---
- name: Prepare the new nodes, and ask the others what they would change
  ansible.builtin.import_tasks: prepare.yml
  vars:
    k8s_asking: "{{ not k8s_plan.hosts[inventory_hostname].joins }}"

- name: Change the running nodes
  when: not k8s_plan.hosts[inventory_hostname].joins
  block:
    # Includes that differ in their item run one after the other, and the first failure ends the block.
    - name: Change them one by one
      ansible.builtin.include_tasks: prepare.yml
      vars:
        k8s_asking: false
        k8s_checkpoint: true
      loop: "{{ [inventory_hostname] }}"
      when: k8s_prepared.changes | length > 0
  rescue:
    - name: Go back
      ansible.builtin.include_tasks: ../../control_plane/tasks/rollback.yml

- name: Keep the nodes' changes
  portside.k8s.as_planned:
    module: node_rollback
    given: {state: kept}
  when: k8s_prepared.changed and not k8s_plan.hosts[inventory_hostname].joins
