---
- name: Read the nodes' pod subnets
  portside.k8s.cluster_nodes:
    expect: "{{ k8s_plan.node_names }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  register: _k8s_subnets

- name: Configure the bridge and its routes
  portside.k8s.cni_bridge:
    from_plan: true
    nodes: "{{ _k8s_subnets.nodes }}"

# With run_once, a host that does not answer would end the play, even where that is ignored.
- name: Route to new nodes from the hosts outside --limit
  portside.k8s.cni_bridge:
    pod_cidr: "{{ k8s_plan.cluster.pod_cidr }}"
    nodes: "{{ _k8s_subnets.nodes }}"
    only_members: true
  delegate_to: "{{ item }}"
  loop: "{{ k8s_plan.also_route if inventory_hostname == ansible_play_hosts[0] else [] }}"
  any_errors_fatal: false
  ignore_unreachable: true
