---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    k8s_settings_verbosity: 1

- name: Build or update the cluster
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) + k8s_except | default([]) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  roles:
    - portside.k8s.proxy
    - portside.k8s.node
    - portside.k8s.control_plane
    - role: portside.k8s.ingress
      k8s_stage: early
    - portside.k8s.workers
    - portside.k8s.cni
    - portside.k8s.manifests
    - role: portside.k8s.ingress
      k8s_stage: late
    - portside.k8s.verify
