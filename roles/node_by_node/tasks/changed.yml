---
# Only these count, so that the node that goes first alone is one that changes.
- name: List the nodes that must change
  ansible.builtin.set_fact:
    _k8s_changing: >-
      {{ ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, _k8s_dry_run)
      | map(attribute='changes', default=[])) | selectattr(1) | map('first') }}
  run_once: true

- name: Change the control planes, one at a time
  ansible.builtin.import_tasks: main.yml
  vars:
    _k8s_hosts: "{{ _k8s_changing | select('in', groups.control_plane) }}"

- name: Change the workers, one first and then in batches
  ansible.builtin.import_tasks: main.yml
  vars:
    _k8s_hosts: "{{ _k8s_changing | reject('in', groups.control_plane) }}"
    _k8s_at_once: "{{ k8s_plan.workers_at_once }}"
