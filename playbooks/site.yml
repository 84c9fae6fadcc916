---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  tags: always
  vars:
    _k8s_writes: [artifacts]
    _k8s_installs: true
    _k8s_has_tags: true
    _k8s_report: false

- name: Build or update the cluster
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) + _k8s_except | default([]) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  # Any of these runs this play, and none skips it. The plan then leaves out the steps of the other parts.
  tags:
    - >-
      {{ ['proxy', 'node', 'control_plane', 'workers', 'cni', 'manifests', 'ingress', 'verify']
      | reject('in', ansible_skip_tags) }}
  vars_files: [vars/connection.yml]
  vars:
    _k8s_purpose: site
  roles:
    - portside.k8s.plan
  tasks:
    # Only this playbook knows that no other task changes a host between the survey and the steps.
    - name: Compare each node with its settings
      portside.k8s.survey:
      register: _k8s_survey

    - name: List the steps that have work to do  # noqa: run-once[task]
      portside.k8s.work_left:
      run_once: true
      register: _k8s_work

    # plugins/plugin_utils/steps/site.py has all steps in their order. Each is a task file of a role.
    - name: Run the steps that have work to do
      ansible.builtin.include_role:
        name: portside.k8s.{{ _k8s_step | dirname }}
        tasks_from: "{{ _k8s_step | basename }}"
        rolespec_validate: false  # the settings are checked already
      loop: "{{ _k8s_work.steps + ['verify/summary'] }}"
      loop_control:
        loop_var: _k8s_step
