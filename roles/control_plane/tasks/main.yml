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

- name: Float the API's address
  ansible.builtin.import_tasks: vip.yml
  when: k8s_plan.built and inventory_hostname in k8s_plan.control_planes and k8s_plan.hosts[inventory_hostname].floats

- name: Move to the stable endpoint
  ansible.builtin.include_tasks: endpoint.yml
  when: k8s_plan.moving | length > 0

- name: Change the running cluster
  ansible.builtin.include_tasks: change.yml
  when: k8s_plan.built

- name: Change how Secrets are stored
  ansible.builtin.include_tasks: encryption.yml
  when: k8s_plan.encryption is not none

- name: Clear the way for nodes that replace others
  portside.k8s.node_remove:
    nodes: "{{ item.nodes }}"
    may_be_absent: "{{ item.nodes }}"
    keep_nodes: "{{ item.keep_nodes }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  loop:
    - {nodes: "{{ k8s_plan.former_selves }}", keep_nodes: false}
    - {nodes: "{{ k8s_plan.dead_members }}", keep_nodes: true}
  when: item.nodes | length > 0

- name: Join new control planes
  ansible.builtin.include_tasks: join.yml
  when: k8s_plan.joining_control_planes | length > 0

- name: Keep the artifacts
  ansible.builtin.import_tasks: artifacts.yml
  vars:
    k8s_has_kubeconfig: "{{ k8s_plan.built or not ansible_check_mode }}"
