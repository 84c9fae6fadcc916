---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    k8s_writes: [artifacts]
    k8s_settings_verbosity: 1

- name: Build or update the cluster
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) + k8s_except | default([]) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  vars:
    k8s_is_site: true
  roles:
    - portside.k8s.plan
  # The settings are checked already, and a role's own check of its arguments would be one more task each.
  tasks:
    - name: End a run that has nothing to change
      ansible.builtin.include_tasks: tasks/settled.yml
      when: k8s_is_settled

    - name: Give the nodes their proxy
      ansible.builtin.import_role: {name: portside.k8s.proxy, rolespec_validate: false}

    # In a first build, the control_plane role does this, so that the workers need not be done before kubeadm init.
    - name: Prepare the nodes
      ansible.builtin.include_role: {name: portside.k8s.node, rolespec_validate: false}
      when: k8s_plan.built

    - name: Build or update the control planes
      ansible.builtin.import_role: {name: portside.k8s.control_plane, rolespec_validate: false}

    - name: Make way for the manifests
      ansible.builtin.import_role: {name: portside.k8s.ingress, rolespec_validate: false}
      vars: {k8s_stage: early}

    - name: Join the workers
      ansible.builtin.import_role: {name: portside.k8s.workers, rolespec_validate: false}

    - name: Install the pod network
      ansible.builtin.import_role: {name: portside.k8s.cni, rolespec_validate: false}

    - name: Apply the manifests
      ansible.builtin.import_role: {name: portside.k8s.manifests, rolespec_validate: false}

    - name: Run the ingress
      ansible.builtin.import_role: {name: portside.k8s.ingress, rolespec_validate: false}
      vars: {k8s_stage: late}

    - name: Verify the cluster
      ansible.builtin.import_role: {name: portside.k8s.verify, rolespec_validate: false}
