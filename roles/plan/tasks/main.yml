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
  # It is no failure where that host may be the one to remove, or where another can stand in for it.
  ignore_unreachable: "{{ _k8s_purpose in ['remove', 'backup', 'verify'] }}"
  register: _k8s_facts

- name: Skip unreachable hosts, and read those outside --limit
  ansible.builtin.include_tasks: absent_hosts.yml
  when: >-
    _k8s_facts is unreachable or
    (groups.control_plane + groups.workers | default([])) is not subset(ansible_play_hosts_all)

- name: Try the connections to and from new nodes
  portside.k8s.node_peers:
    needed: "{{ _k8s_purpose in ['site', 'build', 'upgrade', 'restore'] }}"

- name: Check the hosts, and plan the run
  portside.k8s.cluster_plan:
    purpose: "{{ _k8s_purpose }}"
    unreachable: >-
      {{ _k8s_left_out.results | default([]) | selectattr('ansible_facts.k8s_node', 'undefined') | map(attribute='item') }}
  run_once: true
  register: k8s_plan

# site.yml does this later, if its survey finds work.
- name: Try the new settings before anything changes
  ansible.builtin.include_tasks: rehearsal.yml
  when: _k8s_purpose == 'build' and 'plan/rehearsal' in k8s_plan.steps
