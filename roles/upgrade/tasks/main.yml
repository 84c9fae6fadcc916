---
- name: Check the running flags, and look for edits by hand
  ansible.builtin.import_tasks: stage.yml
  vars:
    k8s_upgrade_stage: inspect
  when: inventory_hostname in k8s_plan.upgrade.members

- name: Give the nodes their proxy, now that nothing they run with stands in the way
  ansible.builtin.include_role: {name: portside.k8s.proxy, rolespec_validate: false}
  when: k8s_sets_proxy | default(false)

- name: Fetch the programs
  ansible.builtin.import_tasks: stage.yml
  vars:
    k8s_upgrade_stage: fetch
  when: inventory_hostname in k8s_plan.upgrade.members

- name: Note which nodes have something to upgrade
  ansible.builtin.set_fact:
    k8s_is_pending: "{{ k8s_upgrade.pending | default(false) }}"

- name: Pull the images
  portside.k8s.image_pull:
    node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
    images: "{{ k8s_upgrade.images }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  when: k8s_is_pending and k8s_upgrade.images | length > 0

- name: Have the new programs judge the flags and the configuration
  ansible.builtin.import_tasks: stage.yml
  vars:
    k8s_upgrade_stage: check
  when: k8s_is_pending and 'control_plane' in group_names

- name: Fetch the add-ons' manifests, and have the cluster judge them
  check_mode: true
  diff: false
  block:
    - name: Try the pod network
      ansible.builtin.import_tasks: ../../cni/tasks/main.yml
      when: k8s_plan.cluster.cni != 'bridge'

    - name: Try the ingress
      ansible.builtin.import_tasks: ../../ingress/tasks/main.yml

- name: Take a backup
  ansible.builtin.import_tasks: ../../backup/tasks/main.yml
  when:
    - k8s_plan.upgrade.is_whole and k8s_plan.upgrade.has_etcd
    - true in ansible_play_hosts | map('extract', hostvars, 'k8s_is_pending')

- name: Uncordon what an interrupted run has upgraded
  portside.k8s.node_drain:
    node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
    state: open
  delegate_to: "{{ k8s_plan.control_plane }}"
  when: inventory_hostname in k8s_plan.upgrade.members and not k8s_is_pending

- name: Upgrade batch after batch
  ansible.builtin.include_tasks: batch.yml
  loop: "{{ k8s_plan.upgrade.batches }}"
  loop_control:
    loop_var: k8s_batch

- name: Say what a dry run cannot know
  ansible.builtin.debug:
    msg: "not checked: containerd's configuration, and the run of site.yml that follows the upgrade"
  run_once: true
  when: ansible_check_mode
