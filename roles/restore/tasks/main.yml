---
- name: Prepare the blank hosts
  ansible.builtin.import_tasks: ../../node/tasks/prepare.yml
  vars:
    k8s_asking: false
  when: ansible_facts.k8s_node.role is none

- name: Unpack the backup, before anything is stopped
  portside.k8s.cluster_restore:
    stage: unpack
    src: "{{ k8s_plan.cluster.snapshot }}"
    kubernetes_version: "{{ k8s_plan.cluster.kubernetes_version }}"
    config: "{{ query('portside.k8s.kubeadm_documents') | selectattr('kind', 'eq', 'ClusterConfiguration') }}"
    node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
    node_address: "{{ k8s_plan.hosts[inventory_hostname].node_address }}"
  when: inventory_hostname == k8s_plan.control_plane

- name: Clear the control planes, and the workers that the backup does not know
  portside.k8s.cluster_restore:
    stage: clear
  when: inventory_hostname in k8s_plan.cleared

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
