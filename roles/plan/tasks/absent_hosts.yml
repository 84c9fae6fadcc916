---
- name: Skip unreachable hosts
  ansible.builtin.meta: end_host
  when: _k8s_facts is unreachable

# With run_once, a host that does not answer would end the play, even where that is ignored.
- name: Read the control planes that --limit leaves out
  portside.k8s.node_facts:
    node_name: "{{ lookup('portside.k8s.setting', 'node_name', host=item) }}"
    node_address: "{{ lookup('portside.k8s.setting', 'node_address', host=item) }}"
    service_cidr: "{{ lookup('portside.k8s.setting', 'service_cidr') }}"
    control_plane_endpoint: "{{ lookup('portside.k8s.setting', 'control_plane_endpoint') }}"
    report_problems: true
  delegate_to: "{{ item }}"
  delegate_facts: true
  loop: "{{ groups.control_plane | difference(ansible_play_hosts_all) if _k8s_is_first else [] }}"
  vars:
    _k8s_is_first: "{{ inventory_hostname == ansible_play_hosts[0] }}"
  any_errors_fatal: false
  ignore_unreachable: true
  # A broken sudo or Python fails before any module runs. The error is shown, and the plan counts the host as unreachable.
  ignore_errors: true
  register: _k8s_left_out

# Ansible drops the facts of a whole loop when one of its hosts does not answer.
- name: Keep the facts of those that answer
  ansible.builtin.set_fact:
    k8s_node: "{{ item.ansible_facts.k8s_node }}"
    cacheable: true
  delegate_to: "{{ item.item }}"
  delegate_facts: true
  loop: "{{ _k8s_left_out.results | selectattr('ansible_facts.k8s_node', 'defined') }}"
  loop_control:
    label: "{{ item.item }}"
  when: _k8s_left_out.results | selectattr('ansible_facts.k8s_node', 'undefined') | length > 0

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
  loop: "{{ groups.workers | default([]) | difference(ansible_play_hosts_all) }}"
  when:
    - _k8s_purpose in ['site', 'build', 'upgrade', 'restore']
    - >-
      'control_plane' not in groups.control_plane | map('extract', hostvars, 'ansible_facts')
      | map(attribute='k8s_node.role', default='')
