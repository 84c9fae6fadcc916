---
- name: Install the pod network
  portside.k8s.as_planned:
    module: cni_{{ k8s_plan.cluster.cni }}
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  when: k8s_plan.cluster.cni not in ['bridge', 'none']

- name: Set up the bridge network
  when: k8s_plan.cluster.cni == 'bridge'
  block:
    - name: Read the nodes' pod subnets
      portside.k8s.as_planned:
        module: cluster_nodes
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      register: k8s_nodes

    - name: Configure the bridge and its routes
      portside.k8s.as_planned:
        module: cni_bridge
        given:
          nodes: "{{ k8s_nodes.nodes }}"

    # With run_once, a host that does not answer would end the play, even where that is ignored.
    - name: Route to new nodes from those that --limit leaves out
      portside.k8s.cni_bridge:
        pod_cidr: "{{ k8s_plan.cluster.pod_cidr }}"
        nodes: "{{ k8s_nodes.nodes }}"
        only_members: true
      delegate_to: "{{ item }}"
      loop: "{{ k8s_plan.also_route if inventory_hostname == ansible_play_hosts[0] else [] }}"
      any_errors_fatal: false
      ignore_unreachable: true
