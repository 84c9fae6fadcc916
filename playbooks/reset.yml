---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    k8s_writes: [reset]
    k8s_settings_verbosity: 1
    k8s_confirm: This deletes the cluster, with all its data, from the hosts of this run.

- name: Check that the hosts are this cluster's
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  vars:
    k8s_purpose: reset
  roles:
    - portside.k8s.plan
  tasks:
    - name: Note whether the cluster lives on without these hosts
      ansible.builtin.set_fact:
        k8s_has_all_control_planes: "{{ k8s_is_complete }}"
        k8s_lives_on: "{{ not k8s_is_complete or k8s_plan.has_other_control_planes }}"
      vars:
        k8s_is_complete: "{{ groups.control_plane is subset(ansible_play_hosts_all) }}"

    - name: Check that etcd keeps its quorum, before any host is reset
      portside.k8s.node_reset:
        leave_etcd: true
      check_mode: true
      diff: false
      changed_when: false
      when: k8s_lives_on and ansible_facts.k8s_node.role == 'control_plane'

- name: Remove the cluster
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  vars_files: [vars/connection.yml]
  tasks:
    - name: Reset the nodes
      portside.k8s.node_reset:
        leave_etcd: "{{ k8s_lives_on }}"
      throttle: "{{ 1 if k8s_lives_on and ansible_play_hosts_all | intersect(groups.control_plane) != [] else 0 }}"

    - name: Remove the artifacts from the controller
      portside.k8s.artifacts:
        path: "{{ k8s_plan.cluster.artifacts_dir }}"
        state: absent
      when: k8s_has_all_control_planes and 'control_plane' in group_names
