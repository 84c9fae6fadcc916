---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    k8s_settings_verbosity: 1

- name: Verify the cluster
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  strategy: linear
  vars_files: [vars/connection.yml]
  vars:
    k8s_purpose: verify
    k8s_spares_the_dead: true
    k8s_has_ingress: "{{ k8s_plan.cluster.ingress != 'none' }}"
  roles:
    - portside.k8s.plan
  tasks:
    - name: Try DNS and the way to the next worker
      portside.k8s.as_planned:
        module: node_health
        given:
          traffic: "{{ k8s_plan.traffic }}"
          report_problems: true
      register: k8s_node_health
      when: inventory_hostname in k8s_plan.members

    # Each control plane is asked, as only it can read its own manifests, processes and certificates.
    - name: Read and try the cluster
      portside.k8s.cluster_info:
        write_probes: true
        http_port: "{{ k8s_plan.cluster.ingress_http_port if k8s_has_ingress else omit }}"
        https_port: "{{ k8s_plan.cluster.ingress_https_port if k8s_has_ingress else omit }}"
        node_findings: "{{ [k8s_plan.findings] + k8s_plan.members | map('extract', hostvars, 'k8s_node_health') }}"
      delegate_to: "{{ k8s_plan.judges[inventory_hostname] | default(inventory_hostname) }}"
      register: k8s_info
      when: inventory_hostname in k8s_plan.judges

    - name: Report
      ansible.builtin.debug:
        msg: "{{ k8s_info.report }}"
      when: inventory_hostname in k8s_plan.judges

    - name: Fail if the cluster is unhealthy
      ansible.builtin.fail:
        msg: "{{ k8s_info.problems | join(' ') }}"
      when: inventory_hostname in k8s_plan.judges and not k8s_info.healthy
