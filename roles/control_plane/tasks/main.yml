---
- name: Float the API's address
  ansible.builtin.import_tasks: vip.yml
  when:
    - inventory_hostname in k8s_plan.control_planes
    - k8s_plan.cluster.control_plane_vip is not none or ansible_facts.k8s_node.has_vip

- name: Move to the stable endpoint
  ansible.builtin.include_tasks: endpoint.yml
  when: k8s_plan.moving | length > 0

- name: Build the first control plane
  ansible.builtin.include_tasks: kubeadm_init.yml
  vars:
    k8s_target: "{{ inventory_hostname }}"
  when: not k8s_plan.built and inventory_hostname == k8s_plan.control_plane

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
