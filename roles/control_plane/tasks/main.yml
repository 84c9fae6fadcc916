---
- name: Build the first control plane{{ ', and prepare all nodes side by side' if k8s_is_site | default(false) else '' }}
  portside.k8s.as_planned:
    modules: "{{ k8s_modules }}"
    pull: true
  vars:
    k8s_is_first: "{{ inventory_hostname == k8s_plan.control_plane }}"
    k8s_modules: >-
      {{ (['node_prepare'] if k8s_is_site | default(false) else [])
         + (['control_plane_vip'] if k8s_is_first and k8s_plan.hosts[inventory_hostname].floats else [])
         + (['kubeadm_init'] if k8s_is_first else []) }}
  when: not k8s_plan.built and k8s_modules | length > 0

- name: Turn to the running cluster
  ansible.builtin.include_tasks: running.yml
  when: k8s_plan.built

- name: Join new control planes
  ansible.builtin.include_tasks: join.yml
  when: k8s_plan.joining_control_planes | length > 0

- name: Keep the artifacts
  ansible.builtin.import_tasks: artifacts.yml
  vars:
    k8s_has_kubeconfig: "{{ k8s_plan.built or not ansible_check_mode }}"
