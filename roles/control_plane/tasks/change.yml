---
- name: Change one node after the other
  block:
    - name: Turn to the first control plane
      ansible.builtin.include_tasks: kubeadm_init.yml
      when: inventory_hostname in k8s_plan.control_planes[:1]

    # Includes that differ in their item run one after the other, and the first failure ends the block.
    - name: Turn to each further one
      ansible.builtin.include_tasks: kubeadm_init.yml
      loop: "{{ k8s_plan.control_planes[1:] | select('eq', inventory_hostname) }}"

    - name: Turn to the workers' kubelets
      ansible.builtin.import_tasks: ../../workers/tasks/kubelets.yml
      vars:
        k8s_checkpoint: true
  rescue:
    - name: Go back
      ansible.builtin.include_tasks: rollback.yml

- name: Keep the changes
  portside.k8s.as_planned:
    module: node_rollback
    given: {state: kept}
  when: >-
    k8s_init.changed | default(false) or k8s_kubelet.changed | default(false) or ansible_facts.k8s_node.has_checkpoint

- name: Report the workers that were left out
  ansible.builtin.import_tasks: ../../workers/tasks/unchecked.yml
