---
- name: Change the running cluster
  block:
    - name: Update the control planes, one at a time
      ansible.builtin.import_role:
        name: portside.k8s.node_by_node
      vars:
        _k8s_tasks: change_one.yml
        _k8s_hosts: "{{ k8s_plan.control_planes }}"
        _k8s_drain: "{{ _k8s_init.needs_drain | default([]) }}"  # from the rehearsal

    - name: Update the workers' kubelets
      ansible.builtin.import_role:
        name: portside.k8s.workers
        tasks_from: change_kubelets
        rolespec_validate: false
      vars:
        _k8s_checkpoint: true
  rescue:
    - name: Roll back
      ansible.builtin.import_role:
        name: portside.k8s.node_by_node
        tasks_from: rollback

- name: Keep the changes
  portside.k8s.node_rollback:
    state: kept
  when: >-
    (inventory_hostname in k8s_plan.control_planes and _k8s_init is changed) or
    _k8s_kubelet_dry_run.changes | default([]) | length > 0 or ansible_facts.k8s_node.has_checkpoint

- name: Report the workers that were left out
  ansible.builtin.import_role:
    name: portside.k8s.workers
    tasks_from: report_kubelets
    rolespec_validate: false
