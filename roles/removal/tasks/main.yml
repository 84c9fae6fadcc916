---
- name: Check that the nodes can be removed
  portside.k8s.node_remove:
    nodes: "{{ k8s_plan.removed_nodes }}"
    may_be_absent: "{{ k8s_plan.confirmed_nodes }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  check_mode: true
  diff: false
  changed_when: false

- name: Hand the floating address over
  portside.k8s.control_plane_vip:
    state: absent
  when: inventory_hostname in k8s_plan.leaving and ansible_facts.k8s_node.has_vip

- name: Move the ingress's address away
  portside.k8s.ingress_vip:
    state: standby
  when: inventory_hostname in k8s_plan.leaving and ansible_facts.k8s_node.ingress_vip is not none

- name: Drain the nodes, and remove them and their etcd members
  portside.k8s.node_remove:
    nodes: "{{ k8s_plan.removed_nodes }}"
    may_be_absent: "{{ k8s_plan.confirmed_nodes }}"
    drain_timeout: "{{ k8s_plan.cluster.drain_timeout }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true

- name: Reset the removed nodes
  portside.k8s.node_reset:
  when: inventory_hostname in k8s_plan.leaving

- name: Remove the routes to their pods
  when: k8s_plan.cluster.cni == 'bridge'
  block:
    - name: Read the nodes' pod subnets
      portside.k8s.cluster_nodes:
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      register: _k8s_subnets

    - name: Route to the nodes that are left
      portside.k8s.cni_bridge:
        pod_cidr: "{{ k8s_plan.cluster.pod_cidr }}"
        nodes: "{{ _k8s_subnets.nodes | rejectattr('name', 'in', k8s_plan.removed_nodes) }}"
        only_members: true
      when: inventory_hostname in k8s_plan.members

- name: Take the removed nodes out of cluster.json
  portside.k8s.artifacts:
    path: "{{ k8s_plan.cluster.artifacts_dir }}"
    removed_nodes: "{{ k8s_plan.removed_nodes }}"
  run_once: true

- name: Summary
  portside.k8s.summary:
    notes:
      Next: "{{ _k8s_advice if k8s_plan.leaving | length > 0 else '' }}"
  vars:
    _k8s_advice: Take {{ k8s_plan.leaving | join(', ') }} out of the inventory, or the next run of site.yml joins it again.
  run_once: true
