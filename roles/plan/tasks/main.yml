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

- name: Look beyond --limit
  ansible.builtin.include_tasks: beyond_limit.yml
  when: (groups.control_plane + groups.workers | default([])) is not subset(ansible_play_hosts_all)

- name: Try the connections to and from new nodes
  portside.k8s.node_peers:

- name: Check the hosts, and the settings against them
  portside.k8s.cluster_plan:
    silent: >-
      {{ k8s_left_out.results | default([]) | selectattr('ansible_facts.k8s_node', 'undefined') | map(attribute='item') }}
  run_once: true
  register: k8s_plan

# Only site.yml knows that no other task changes a host between the survey and the roles.
- name: Find the steps that have nothing to do
  portside.k8s.survey:
  register: k8s_survey
  when: k8s_is_site | default(false) and k8s_plan.survey is not none and not ansible_check_mode

- name: Note whether any step is left
  ansible.builtin.set_fact:
    k8s_is_settled: "{{ k8s_is_whole and not k8s_plan.survey.unsettled }}"
    # Where it is the only step left, the change refuses what its rehearsal would.
    k8s_rehearses: "{{ not k8s_is_whole or k8s_plan.survey.unsettled | length > 1 }}"
  vars:
    k8s_is_whole: >-
      {{ ansible_play_hosts | map('extract', hostvars, 'k8s_survey') | map(attribute='is_whole', default=false) is all }}
  run_once: true

- name: Try the new settings on the control plane, before anything changes
  portside.k8s.as_planned:
    module: kubeadm_init
    given:
      is_rehearsal: true
  delegate_to: "{{ k8s_plan.rehearsals[inventory_hostname] | default(inventory_hostname) }}"
  check_mode: true
  diff: false
  changed_when: false
  register: k8s_init
  when: inventory_hostname in k8s_plan.rehearsals | default({}) and k8s_rehearses
