---
- name: Build the first control plane
  ansible.builtin.include_tasks: first.yml
  when: not k8s_plan.built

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
