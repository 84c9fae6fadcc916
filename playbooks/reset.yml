---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    k8s_settings_verbosity: 1
    k8s_confirm: This deletes the cluster, with all its data, from the hosts of this run.

- name: Remove the cluster
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  vars_files: [vars/connection.yml]
  tasks:
    - name: Reset the nodes
      portside.k8s.node_reset:

    - name: Remove the artifacts from the controller
      portside.k8s.artifacts:
        path: "{{ k8s_validated.settings.cluster.artifacts_dir }}"
        state: absent
      when: "'control_plane' in group_names"
