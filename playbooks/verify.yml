---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    _k8s_report: false

- name: Verify the cluster
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  strategy: linear
  vars_files: [vars/connection.yml]
  vars:
    _k8s_purpose: verify
    _k8s_has_ingress: "{{ k8s_plan.cluster.ingress != 'none' }}"
  roles:
    - portside.k8s.plan
  tasks:
    - name: Test DNS and the pod network from each worker
      portside.k8s.node_health:
        from_plan: true
        traffic: "{{ k8s_plan.traffic }}"
        report_problems: true
      register: _k8s_node_health
      when: inventory_hostname in k8s_plan.members

    # Each control plane is asked, as only it can read its own manifests, processes and certificates.
    - name: Read and test the cluster
      portside.k8s.cluster_info:
        write_probes: true
        http_port: "{{ k8s_plan.cluster.ingress_http_port if _k8s_has_ingress else omit }}"
        https_port: "{{ k8s_plan.cluster.ingress_https_port if _k8s_has_ingress else omit }}"
        node_findings: "{{ [k8s_plan.findings] + k8s_plan.members | map('extract', hostvars, '_k8s_node_health') }}"
      delegate_to: "{{ k8s_plan.readers[inventory_hostname] | default(inventory_hostname) }}"
      register: _k8s_info
      when: inventory_hostname in k8s_plan.readers

    - name: Report
      ansible.builtin.debug:
        msg: "{{ _k8s_info.report }}"
      when: inventory_hostname in k8s_plan.readers

    - name: Fail if the cluster is unhealthy
      ansible.builtin.fail:
        msg: "{{ _k8s_info.problems | join(' ') }}"
      when: inventory_hostname in k8s_plan.readers and not _k8s_info.healthy
