---
- name: Change the workers' kubelets
  vars:
    # From the rehearsal, where --limit leaves the control planes out.
    _k8s_source: "{{ (k8s_plan.control_planes + k8s_plan.rehearsals | list + [inventory_hostname]) | first }}"
    _k8s_kubelet_patch: "{{ hostvars[_k8s_source]._k8s_init.kubelet_patch | default(none) }}"
  block:
    - name: Find the workers whose kubelet must change
      portside.k8s.kubelet_config:
        from_plan: true
        patch: "{{ _k8s_kubelet_patch }}"
      check_mode: true
      diff: false
      changed_when: false
      # A worker that cannot even be asked is no reason to undo the others' changes. report_kubelets.yml fails for it.
      failed_when: false
      register: _k8s_kubelet_dry_run
      when: inventory_hostname in k8s_plan.workers and _k8s_kubelet_patch is mapping

    - name: Change one kubelet, and then the others in batches
      ansible.builtin.import_role:
        name: portside.k8s.node_by_node
        tasks_from: changed
      vars:
        _k8s_tasks: change_kubelet.yml
        _k8s_dry_run: _k8s_kubelet_dry_run
        _k8s_drain: "{{ _k8s_kubelet_dry_run.needs_drain | default([]) }}"
