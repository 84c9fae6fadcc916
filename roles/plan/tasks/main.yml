---
- name: Read the hosts
  portside.k8s.node_facts:
    node_name: "{{ lookup('portside.k8s.setting', 'node_name') }}"
    node_address: "{{ lookup('portside.k8s.setting', 'node_address') }}"
    control_plane_endpoint: "{{ lookup('portside.k8s.setting', 'control_plane_endpoint') }}"

# A cluster is built only when no host of the inventory belongs to one.
- name: Read the control plane, and before it is built every host, despite --limit
  portside.k8s.node_facts:
    control_plane_endpoint: "{{ lookup('portside.k8s.setting', 'control_plane_endpoint') }}"
  delegate_to: "{{ item }}"
  delegate_facts: true
  run_once: true
  loop: "{{ [k8s_control_planes, groups.workers | default([])] | flatten | reject('in', ansible_play_hosts) }}"
  when: item in k8s_control_planes or hostvars[k8s_control_planes[0]].ansible_facts.k8s_node.role != 'control_plane'
  vars:
    k8s_control_planes: "{{ groups.control_plane | default([]) }}"

- name: Check the settings against the hosts
  portside.k8s.cluster_plan:
  run_once: true
  register: k8s_plan
