---
- name: Bring the workers' kubelets into line
  vars:
    # From the rehearsal, where --limit leaves the control planes out.
    k8s_source: "{{ (k8s_plan.control_planes + k8s_plan.rehearsals | list + [inventory_hostname]) | first }}"
    k8s_kubelet_patch: "{{ hostvars[k8s_source].k8s_init.kubelet_patch | default(none) }}"
  when:
    - "'control_plane' not in group_names and not k8s_plan.hosts[inventory_hostname].joins"
    - k8s_kubelet_patch is mapping
  block:
    - name: Ask what they would change
      ansible.builtin.import_tasks: ../../workers/tasks/kubelet.yml
      vars:
        k8s_asking: true

    # Includes that differ in their item run one after the other, and the first failure ends the play.
    - name: Change them one by one
      ansible.builtin.include_tasks: ../../workers/tasks/kubelet.yml
      vars:
        k8s_asking: false
      loop: "{{ [inventory_hostname] }}"
      when: k8s_kubelet.changes | default([]) | length > 0
