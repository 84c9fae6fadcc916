---
- name: Wait for the nodes and add-ons, and test the cluster
  portside.k8s.cluster_verify:
    from_plan: true
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  register: _k8s_verified

- name: Test DNS and the pod network from each worker
  portside.k8s.node_health:
    from_plan: true
    traffic: "{{ _k8s_verified.traffic }}"
  when: _k8s_verified.verified and 'control_plane' not in group_names

- name: List the node ports in cluster.json
  portside.k8s.artifacts:
    path: "{{ k8s_plan.cluster.artifacts_dir }}"
    plan: "{{ k8s_plan }}"
    node_ports: "{{ _k8s_verified.node_ports }}"
  run_once: true
