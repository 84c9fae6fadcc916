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

- name: Remove the cluster
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  vars_files: [vars/connection.yml]
  vars:
    k8s_has_all_control_planes: "{{ groups.control_plane is subset(ansible_play_hosts_all) }}"
    k8s_lives_on: "{{ not k8s_has_all_control_planes or k8s_plan.has_other_control_planes }}"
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
