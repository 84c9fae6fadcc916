---
- name: Find the running nodes whose packages, containerd or kernel settings must change
  portside.k8s.node_prepare:
    from_plan: true
  check_mode: true
  diff: false
  changed_when: false
  register: _k8s_node_dry_run
  when: inventory_hostname in k8s_plan.members

- name: Change the running nodes
  block:
    - name: Change the control planes one at a time, and the workers in batches
      ansible.builtin.import_role:
        name: portside.k8s.node_by_node
        tasks_from: changed
      vars:
        _k8s_tasks: change_one.yml
        _k8s_dry_run: _k8s_node_dry_run
        _k8s_drain: "{{ _k8s_node_dry_run.needs_drain | default([]) }}"
  rescue:
    - name: Roll back
      ansible.builtin.import_role:
        name: portside.k8s.node_by_node
        tasks_from: rollback

- name: Keep the nodes' changes
  portside.k8s.node_rollback:
    state: kept
  when: _k8s_node_dry_run.changes | default([]) | length > 0
