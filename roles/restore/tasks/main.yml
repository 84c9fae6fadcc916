---
- name: Prepare the blank hosts
  ansible.builtin.import_tasks: ../../node/tasks/prepare.yml
  vars:
    k8s_asking: false
  when: ansible_facts.k8s_node.role is none

- name: Try the node settings on the members, before anything is stopped
  portside.k8s.as_planned:
    module: node_prepare
  check_mode: true
  diff: false
  changed_when: false
  when:
    - ansible_facts.k8s_node.role is not none and ansible_facts.k8s_node.problems | length == 0
    - ansible_facts.k8s_node.kubelet_version == k8s_plan.cluster.kubernetes_version

- name: Check that the control planes can be cleared
  ansible.builtin.import_tasks: clear.yml
  check_mode: true
  diff: false
  vars:
    k8s_asking: true

- name: Unpack the backup, before anything is stopped
  portside.k8s.cluster_restore:
    stage: unpack
    src: "{{ k8s_plan.cluster.snapshot }}"
    kubernetes_version: "{{ k8s_plan.cluster.kubernetes_version }}"
    config: "{{ query('portside.k8s.kubeadm_documents') | selectattr('kind', 'eq', 'ClusterConfiguration') }}"
    node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
    node_address: "{{ k8s_plan.hosts[inventory_hostname].node_address }}"
  when: inventory_hostname == k8s_plan.control_plane

- name: Check the settings against the backup
  portside.k8s.as_planned:
    module: restore_check
  when: inventory_hostname == k8s_plan.control_plane

# One that cannot be backed up may be the very reason for the restore.
- name: Back up the cluster that is about to be replaced
  portside.k8s.cluster_backup:
    dest: "{{ k8s_plan.cluster.artifacts_dir }}/backups/"
  register: k8s_replaced
  failed_when: false
  when: inventory_hostname == k8s_plan.control_plane and k8s_plan.runs_a_cluster

- name: Say where that backup is
  ansible.builtin.debug:
    msg: >-
      {{ 'The cluster could not be backed up, and is replaced all the same: ' ~ k8s_replaced.msg
      if k8s_replaced.msg is defined else 'The backup of the cluster as it was: ' ~ k8s_replaced.path }}
  when: k8s_replaced is not skipped

- name: Clear them
  ansible.builtin.import_tasks: clear.yml
  vars:
    k8s_asking: false

- name: Put the data, the CAs and the keys in place
  portside.k8s.cluster_restore:
    stage: install
    config: "{{ query('portside.k8s.kubeadm_documents') | selectattr('kind', 'eq', 'ClusterConfiguration') }}"
    nodes: "{{ k8s_plan.node_names }}"
    kept_nodes: "{{ k8s_plan.kept_nodes }}"
  when: inventory_hostname == k8s_plan.control_plane

- name: Say what a dry run cannot know
  ansible.builtin.debug:
    msg: "not checked: the run of site.yml that builds the cluster on that data"
  run_once: true
  when: ansible_check_mode
