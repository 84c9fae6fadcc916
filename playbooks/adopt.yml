---
# localhost is in the pattern so that an empty inventory is refused, not skipped.
- name: Check the inventory
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  strategy: linear
  tasks:
    - name: Check the groups, and where the settings are to go  # noqa: run-once[task]
      portside.k8s.adoption:
        stage: check
      run_once: true

- name: Find the other nodes, if the inventory has only one control plane
  hosts: >-
    {{ 'control_plane' if (groups.control_plane | default([]) + groups.workers | default([])) | length == 1 else '!all' }}
  gather_facts: false
  become: true
  check_mode: true
  strategy: linear
  vars_files: [vars/connection.yml]
  tasks:
    - name: Read the control plane
      portside.k8s.node_facts:
        report_problems: true

    - name: List the other nodes
      portside.k8s.adoption:
        stage: hosts
      no_log: true  # they get this host's passwords
      register: _k8s_other_hosts

    - name: Add the other nodes to this run
      ansible.builtin.add_host:
        name: "{{ item.name }}"
        groups: "{{ item.group }}"
        ansible_host: "{{ item.address }}"
        ansible_user: "{{ _k8s_login.ansible_user | default(omit) }}"
        ansible_port: "{{ _k8s_login.ansible_port | default(omit) }}"
        ansible_password: "{{ _k8s_login.ansible_password | default(omit) }}"
        ansible_private_key_file: "{{ _k8s_login.ansible_private_key_file | default(omit) }}"
        ansible_ssh_common_args: "{{ _k8s_login.ansible_ssh_common_args | default(omit) }}"
        ansible_ssh_extra_args: "{{ _k8s_login.ansible_ssh_extra_args | default(omit) }}"
        ansible_become_method: "{{ _k8s_login.ansible_become_method | default(omit) }}"
        ansible_become_exe: "{{ _k8s_login.ansible_become_exe | default(omit) }}"
        ansible_become_password: "{{ _k8s_login.ansible_become_password | default(omit) }}"
      vars:
        _k8s_login: "{{ _k8s_other_hosts.login }}"
      loop: "{{ _k8s_other_hosts.hosts }}"
      no_log: true
      changed_when: false

- name: Read the cluster, without changing it
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  check_mode: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  vars:
    _k8s_purpose: adopt
  tasks:
    # The files are written all the same, as the inventory is where the user corrects how to log in to a host.
    - name: Read the hosts
      portside.k8s.node_facts:
        report_problems: true
      ignore_unreachable: "{{ _k8s_is_not_first_host }}"
      ignore_errors: "{{ _k8s_is_not_first_host }}"
      vars:
        _k8s_is_not_first_host: "{{ inventory_hostname != ansible_play_hosts_all[0] }}"
      register: _k8s_facts

    - name: Skip the hosts that cannot be read
      ansible.builtin.meta: end_host
      when: _k8s_facts is unreachable or _k8s_facts is failed

    - name: Read each node's programs, proxy and settings
      portside.k8s.node_reading:
      no_log: true
      register: _k8s_reading

    - name: Write the settings  # noqa: run-once[task]
      portside.k8s.adoption:
        stage: write
      run_once: true
      register: _k8s_adoption

    - name: End here if the cluster is ours already
      ansible.builtin.meta: end_play
      when: _k8s_adoption.is_managed

    - name: Make a dry run of site.yml with those settings
      ansible.builtin.import_tasks: tasks/adopt_dry_run.yml

    - name: Sum up the dry run  # noqa: run-once[task]
      portside.k8s.adoption:
        stage: report
        registered: [_k8s_proxy, _k8s_node, _k8s_init, _k8s_kubelet, _k8s_labels]
      run_once: true
      register: _k8s_dry_run

- name: Take the cluster over if that is asked for, and report
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  tasks:
    - name: Skip the hosts that were not read
      ansible.builtin.meta: end_host
      when: _k8s_dry_run is not defined

    - name: Take the cluster over
      when:
        - _k8s_adoption.takes_over
        - k8s_plan.members | map('extract', hostvars, ['_k8s_marks', 'changes']) | flatten | length > 0
      block:
        - name: Back up etcd, the CAs and the encryption keys  # noqa: run-once[task]
          portside.k8s.cluster_backup:
            dest: "{{ k8s_plan.cluster.snapshot or k8s_plan.cluster.artifacts_dir ~ '/backups/' }}"
          delegate_to: "{{ k8s_plan.control_plane }}"
          run_once: true
          register: _k8s_backup
          when: _k8s_adoption.has_etcd

        # The control planes come last, as site.yml runs once they are marked.
        - name: Mark the workers as ours
          portside.k8s.node_take_over:
            from_plan: true
          when: inventory_hostname in k8s_plan.workers

        - name: Mark the control planes as ours
          portside.k8s.node_take_over:
            from_plan: true
          when: inventory_hostname in k8s_plan.control_planes

    - name: Summary  # noqa: run-once[task]
      portside.k8s.summary:
        notes: "{{ {'Backup': _k8s_backup.path | default('')} | combine(_k8s_adoption.notes, _k8s_dry_run.notes) }}"
      run_once: true
