---
- name: Check the running flags, and look for edits by hand
  portside.k8s.node_upgrade:
    from_plan: true
    stage: inspect
  when: inventory_hostname in k8s_plan.members

- name: Check that each node can reach what it must download
  portside.k8s.node_diagnose:
    from_plan: true

- name: Set the proxy
  portside.k8s.node_proxy:
    from_plan: true
  register: _k8s_proxy  # if it changes, a dry run fetches with the new settings

- name: Download the programs
  portside.k8s.node_upgrade:
    from_plan: true
    stage: fetch
  register: _k8s_fetched
  when: inventory_hostname in k8s_plan.members

- name: Pull the images
  portside.k8s.image_pull:
    node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
    images: "{{ _k8s_fetched.images }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  when: _k8s_is_pending and _k8s_fetched.images | length > 0 and k8s_plan.offline is none

- name: Import the images from the offline bundle
  portside.k8s.image_import:
    from_plan: true
  when: _k8s_is_pending and k8s_plan.offline is not none

- name: Check the flags and the configuration with the new programs
  portside.k8s.node_upgrade:
    from_plan: true
    stage: check
  when: _k8s_is_pending and 'control_plane' in group_names

- name: Check that the cluster accepts the add-ons
  ansible.builtin.include_tasks: try_add_on.yml
  loop: "{{ k8s_plan.upgrade.add_on_modules }}"
  loop_control:
    loop_var: _k8s_module

- name: Back up etcd, the CAs and the encryption keys
  portside.k8s.cluster_backup:
    dest: "{{ k8s_plan.cluster.snapshot or k8s_plan.cluster.artifacts_dir ~ '/backups/' }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  register: _k8s_backup
  when:
    - k8s_plan.upgrade.needs_backup
    - true in ansible_play_hosts | map('extract', hostvars, '_k8s_fetched') | map(attribute='pending', default=false)

- name: Say where the backup is
  ansible.builtin.debug:
    msg:
      backup: "{{ _k8s_backup.path }}"
  run_once: true
  when: _k8s_backup is not skipped

- name: Uncordon the nodes that an interrupted run has upgraded
  portside.k8s.node_drain:
    node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
    state: open
  delegate_to: "{{ k8s_plan.control_plane }}"
  when: inventory_hostname in k8s_plan.members and not _k8s_is_pending

- name: Upgrade the control planes, one at a time
  ansible.builtin.import_role:
    name: portside.k8s.node_by_node
  vars:
    _k8s_tasks: node.yml
    _k8s_hosts: "{{ k8s_plan.upgrade.control_planes }}"
  when: _k8s_is_pending

- name: Upgrade the workers, one first and then in batches
  ansible.builtin.import_role:
    name: portside.k8s.node_by_node
  vars:
    _k8s_tasks: node.yml
    _k8s_hosts: "{{ k8s_plan.upgrade.workers }}"
    _k8s_at_once: "{{ k8s_plan.workers_at_once }}"
  when: _k8s_is_pending

# A real run ends with the summary of site.yml.
- name: Summary
  portside.k8s.summary:
    notes:
      Not checked: containerd's configuration, and the run of site.yml that follows the upgrade
  run_once: true
  when: ansible_check_mode
