---
# The play is in check mode. A failure here is a finding of the report, and stops only a take-over.
- name: Try the settings
  block:
    - name: Load the settings  # noqa: run-once[task]
      ansible.builtin.include_vars:
        file: "{{ _k8s_adoption.path }}"
      run_once: true
      no_log: true  # the user may have put a password there

    - name: Get the secrets that the vault does not have yet  # noqa: run-once[task]
      portside.k8s.adoption:
        stage: secrets
      run_once: true
      no_log: true
      register: _k8s_secrets

    - name: Use those secrets for this run  # noqa: run-once[task] var-naming[no-jinja]
      ansible.builtin.set_fact:
        "{{ item.key }}": "{{ item.value }}"
      loop: "{{ _k8s_secrets.variables | dict2items }}"
      run_once: true
      no_log: true

    - name: Check the settings  # noqa: run-once[task]
      portside.k8s.validate:
        writes: "{{ ['artifacts', 'backup'] if _k8s_adoption.takes_over else [] }}"
      run_once: true

    - name: Plan the run
      ansible.builtin.import_role:
        name: portside.k8s.plan
        rolespec_validate: false  # the settings are checked already

    - name: Compare the settings with the values that cannot change
      portside.k8s.node_take_over:
        from_plan: true
      changed_when: false
      register: _k8s_marks
      when: inventory_hostname in k8s_plan.members

    - name: Try the proxy
      portside.k8s.node_diagnose:
        from_plan: true
      changed_when: false

    - name: Find what setting the proxy would change
      portside.k8s.node_proxy:
        from_plan: true
      changed_when: false
      register: _k8s_proxy

    - name: Find what preparing the node would change
      portside.k8s.node_prepare:
        from_plan: true
      changed_when: false
      register: _k8s_node

    - name: Find what would change on the control plane
      portside.k8s.kubeadm_init:
        from_plan: true
        # Plain kubeadm may have stored these in another form, or not at all. They were compared above.
        control_plane_endpoint: null
        pod_cidr: null
        service_cidr: null
        # The node has no proxy of ours yet, by which the pods could be judged.
        proxy_components: []
      changed_when: false
      register: _k8s_init
      when: inventory_hostname in k8s_plan.control_planes

    - name: Find what would change in the worker's kubelet
      portside.k8s.kubelet_config:
        from_plan: true
        patch: "{{ hostvars[k8s_plan.control_planes[0]]._k8s_init.kubelet_patch }}"
      changed_when: false
      register: _k8s_kubelet
      when: inventory_hostname in k8s_plan.workers

    - name: Find which labels and taints would change
      portside.k8s.node_marks:
        from_plan: true
      changed_when: false
      register: _k8s_labels
      when: inventory_hostname == k8s_plan.control_plane
  rescue:
    - name: Go on to the report
      ansible.builtin.meta: noop
