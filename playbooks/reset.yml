---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    k8s_writes: [reset]
    k8s_settings_verbosity: 1
    k8s_confirm: This deletes the cluster, with all its data, from the hosts of this run.

- name: Remove the cluster
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  vars_files: [vars/connection.yml]
  vars:
    k8s_is_whole: "{{ groups.control_plane is subset(ansible_play_hosts_all) }}"
  tasks:
    - name: Reset the nodes
      portside.k8s.node_reset:
        leave_etcd: "{{ not k8s_is_whole }}"
      throttle: "{{ 0 if k8s_is_whole or ansible_play_hosts_all | intersect(groups.control_plane) == [] else 1 }}"

    - name: Remove the artifacts from the controller
      portside.k8s.artifacts:
        path: "{{ k8s_validated.settings.cluster.artifacts_dir }}"
        state: absent
      when: k8s_is_whole and 'control_plane' in group_names
