---
- name: Install packages, containerd and Kubernetes on the blank hosts
  portside.k8s.node_prepare:
    from_plan: true
  when: ansible_facts.k8s_node.role is none

- name: Import etcd's image and the others from the offline bundle
  portside.k8s.image_import:
    from_plan: true
  when: >-
    inventory_hostname == k8s_plan.control_plane and ansible_facts.k8s_node.role is not none and
    k8s_plan.offline is not none

- name: Try the node settings on the members, before anything is stopped
  portside.k8s.node_prepare:
    from_plan: true
  check_mode: true
  diff: false
  changed_when: false
  when:
    - ansible_facts.k8s_node.role is not none and ansible_facts.k8s_node.problems | length == 0
    - ansible_facts.k8s_node.kubelet_version == k8s_plan.cluster.kubernetes_version

- name: Check that the hosts can be cleared
  portside.k8s.cluster_restore:
    from_plan: true
    stage: clear
    control_plane: "{{ 'control_plane' in group_names }}"
  check_mode: true
  diff: false
  changed_when: false
  when: inventory_hostname in k8s_plan.cleared

- name: Unpack the backup, before anything is stopped
  portside.k8s.cluster_restore:
    from_plan: true
    stage: unpack
    src: "{{ k8s_plan.cluster.snapshot }}"
    kubernetes_version: "{{ k8s_plan.cluster.kubernetes_version }}"
    node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
    node_address: "{{ k8s_plan.hosts[inventory_hostname].node_address }}"
  when: inventory_hostname == k8s_plan.control_plane

- name: Check the settings against the backup
  portside.k8s.restore_check:
    from_plan: true
  when: inventory_hostname == k8s_plan.control_plane

# A cluster that cannot be backed up may be the very reason for the restore.
- name: Back up the cluster that is about to be replaced
  portside.k8s.cluster_backup:
    dest: "{{ k8s_plan.cluster.artifacts_dir }}/backups/"
    keep: all  # an older one may be the archive to restore, or what a first try has saved
  register: _k8s_backup
  failed_when: false
  when: inventory_hostname == k8s_plan.control_plane and ansible_facts.k8s_node.role == 'control_plane'

- name: Say where that backup is
  ansible.builtin.debug:
    msg: >-
      {{ 'The cluster could not be backed up, and is replaced all the same: ' ~ _k8s_backup.msg
      if _k8s_backup.msg is defined else 'The backup of the cluster as it was: ' ~ _k8s_backup.path }}
  when: _k8s_backup is not skipped

- name: Clear the control planes, and the workers that the backup does not know
  portside.k8s.cluster_restore:
    from_plan: true
    stage: clear
    control_plane: "{{ 'control_plane' in group_names }}"
  when: inventory_hostname in k8s_plan.cleared

- name: Put the data, the CAs and the keys in place
  portside.k8s.cluster_restore:
    from_plan: true
    stage: install
    nodes: "{{ k8s_plan.node_names }}"
    kept_nodes: "{{ k8s_plan.kept_nodes }}"
  when: inventory_hostname == k8s_plan.control_plane

# A real run ends with the summary of site.yml.
- name: Summary
  portside.k8s.summary:
    notes:
      Not checked: the run of site.yml that builds the cluster on that data
  run_once: true
  when: ansible_check_mode
