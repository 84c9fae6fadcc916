---
- name: Read the hosts
  portside.k8s.node_facts:
    node_name: "{{ lookup('portside.k8s.setting', 'node_name') }}"
    node_address: "{{ lookup('portside.k8s.setting', 'node_address') }}"
    service_cidr: "{{ lookup('portside.k8s.setting', 'service_cidr') }}"
    control_plane_endpoint: "{{ lookup('portside.k8s.setting', 'control_plane_endpoint') }}"
    report_problems: true

- name: Read a control plane that --limit leaves out
  portside.k8s.node_facts:
  delegate_to: "{{ item }}"
  delegate_facts: true
  run_once: true
  loop: "{{ groups.control_plane | default([]) | difference(ansible_play_hosts) }}"

# A cluster is built only when no host of the inventory belongs to one.
- name: Read the workers that --limit leaves out of a first build
  portside.k8s.node_facts:
    node_name: "{{ lookup('portside.k8s.setting', 'node_name', host=item) }}"
    node_address: "{{ lookup('portside.k8s.setting', 'node_address', host=item) }}"
    service_cidr: "{{ lookup('portside.k8s.setting', 'service_cidr') }}"
    report_problems: true
  delegate_to: "{{ item }}"
  delegate_facts: true
  run_once: true
  loop: "{{ groups.workers | default([]) | difference(ansible_play_hosts) }}"
  when: hostvars[groups.control_plane[0]].ansible_facts.k8s_node.role != 'control_plane'

- name: Try the connections to and from new nodes
  portside.k8s.node_peers:

- name: Check the hosts, and the settings against them
  portside.k8s.cluster_plan:
  run_once: true
  register: k8s_plan

- name: Try the new settings on the control plane, before anything changes
  ansible.builtin.import_tasks: ../../control_plane/tasks/kubeadm_init.yml
  vars:
    k8s_rehearsal: true
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  check_mode: true
  diff: false
  when: k8s_plan.rehearse
