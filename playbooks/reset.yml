---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    _k8s_writes: [reset]
    _k8s_report: false
    _k8s_confirm: This deletes the cluster, with all its data, from the hosts of this run.

- name: Check that the hosts are this cluster's
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  vars:
    _k8s_purpose: reset
  roles:
    - portside.k8s.plan
  tasks:
    - name: Note whether the cluster lives on without these hosts
      ansible.builtin.set_fact:
        _k8s_has_all_control_planes: "{{ _k8s_is_complete }}"
        _k8s_lives_on: "{{ not _k8s_is_complete or k8s_plan.has_other_control_planes }}"
      vars:
        _k8s_is_complete: "{{ groups.control_plane is subset(ansible_play_hosts_all) }}"

    - name: Check that etcd keeps its quorum, before any host is reset
      portside.k8s.node_reset:
        leave_etcd: true
      check_mode: true
      diff: false
      changed_when: false
      when: _k8s_lives_on and ansible_facts.k8s_node.role == 'control_plane'

- name: Remove the cluster
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  strategy: linear
  vars_files: [vars/connection.yml]
  tasks:
    # Not node by node, as a host that fails must not keep the others from their reset.
    - name: Reset the nodes
      portside.k8s.node_reset:
        leave_etcd: "{{ _k8s_lives_on }}"
      throttle: "{{ 1 if _k8s_lives_on and ansible_play_hosts_all | intersect(groups.control_plane) != [] else 0 }}"

    - name: Remove the artifacts from the controller
      portside.k8s.artifacts:
        path: "{{ k8s_plan.cluster.artifacts_dir }}"
        state: absent
      when: _k8s_has_all_control_planes and 'control_plane' in group_names

    - name: Summary  # noqa: run-once[task]
      portside.k8s.summary:
      run_once: true
