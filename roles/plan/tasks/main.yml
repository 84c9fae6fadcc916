---
# The run goes on without a host that does not answer, and ends as failed for that host.
- name: Read the hosts
  portside.k8s.node_facts:
    node_name: "{{ lookup('portside.k8s.setting', 'node_name') }}"
    node_address: "{{ lookup('portside.k8s.setting', 'node_address') }}"
    service_cidr: "{{ lookup('portside.k8s.setting', 'service_cidr') }}"
    control_plane_endpoint: "{{ lookup('portside.k8s.setting', 'control_plane_endpoint') }}"
    control_plane_vip: "{{ lookup('portside.k8s.setting', 'control_plane_vip') if 'control_plane' in group_names else omit }}"
    report_problems: true
  any_errors_fatal: false
  # A dead host is no failure where it is the one to remove, or where another can stand in for it.
  ignore_unreachable: "{{ k8s_spares_the_dead | default(false) }}"
  register: k8s_read

- name: Go on without the dead
  ansible.builtin.include_tasks: leave_out.yml
  when: k8s_read is unreachable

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
  loop: "{{ groups.control_plane | difference(ansible_play_hosts_all) if k8s_is_first else [] }}"
  vars:
    k8s_is_first: "{{ inventory_hostname == ansible_play_hosts[0] }}"
  any_errors_fatal: false
  ignore_unreachable: true
  ignore_errors: true
  register: k8s_left_out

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
  when: >-
    'control_plane' not in groups.control_plane | map('extract', hostvars, 'ansible_facts')
    | map(attribute='k8s_node.role', default='')

- name: Try the connections to and from new nodes
  portside.k8s.node_peers:
  when: k8s_purpose | default('site') not in ['operate', 'remove']

- name: Check the hosts, and the settings against them
  portside.k8s.cluster_plan:
    purpose: "{{ k8s_purpose | default('site') }}"
    silent: "{{ k8s_left_out.results | selectattr('ansible_facts.k8s_node', 'undefined') | map(attribute='item') }}"
    backup: "{{ k8s_backup.backup | default(omit) }}"
  run_once: true
  register: k8s_plan

- name: Try the new settings on the control plane, before anything changes
  ansible.builtin.import_tasks: ../../control_plane/tasks/kubeadm_init.yml
  vars:
    k8s_rehearsal: true
    k8s_target: "{{ k8s_plan.rehearsals[inventory_hostname] | default(inventory_hostname) }}"
  check_mode: true
  diff: false
  when: inventory_hostname in k8s_plan.rehearsals | default({})
