---
- name: Try the removal, before anything changes
  portside.k8s.node_remove:
    nodes: "{{ k8s_plan.removed }}"
    may_be_absent: "{{ k8s_plan.known }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  check_mode: true
  diff: false
  changed_when: false

- name: Hand the floating address over
  portside.k8s.control_plane_vip:
    state: absent
  when: inventory_hostname in k8s_plan.leaving and ansible_facts.k8s_node.has_vip

- name: Drain the nodes, and remove them and their etcd members
  portside.k8s.node_remove:
    nodes: "{{ k8s_plan.removed }}"
    may_be_absent: "{{ k8s_plan.known }}"
    drain_timeout: "{{ k8s_plan.cluster.drain_timeout }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true

- name: Reset them
  portside.k8s.node_reset:
  when: inventory_hostname in k8s_plan.leaving

- name: Remove the routes to their pods
  when: k8s_plan.cluster.cni == 'bridge'
  block:
    - name: Read the nodes' pod subnets
      portside.k8s.cluster_nodes:
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      register: k8s_nodes

    - name: Route to the nodes that are left
      portside.k8s.cni_bridge:
        pod_cidr: "{{ k8s_plan.cluster.pod_cidr }}"
        nodes: "{{ k8s_nodes.nodes | rejectattr('name', 'in', k8s_plan.removed) }}"
        only_members: true
      when: inventory_hostname in k8s_plan.members

- name: Take them out of cluster.json
  portside.k8s.artifacts:
    path: "{{ k8s_plan.cluster.artifacts_dir }}"
    plan: "{{ k8s_plan }}"
  run_once: true

- name: Say what is left to do
  ansible.builtin.debug:
    msg: Take {{ k8s_plan.leaving | join(', ') }} out of the inventory, or the next run of site.yml joins it again.
  run_once: true
  when: k8s_plan.leaving | length > 0
