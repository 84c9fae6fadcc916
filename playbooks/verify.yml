---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    k8s_settings_verbosity: 1

# Each control plane is asked, as only it can read its own manifests, processes and certificates.
- name: Verify the cluster
  hosts: control_plane
  gather_facts: false
  become: true
  strategy: linear
  vars_files: [vars/connection.yml]
  tasks:
    - name: Read the cluster
      portside.k8s.cluster_info:
      register: k8s_info

    - name: Report
      ansible.builtin.debug:
        msg: "{{ k8s_info.report }}"

    - name: Fail if the cluster is unhealthy
      ansible.builtin.fail:
        msg: "{{ k8s_info.problems | join(' ') }}"
      when: not k8s_info.healthy
