---
- name: Reboot the control planes, one at a time
  ansible.builtin.import_role:
    name: portside.k8s.node_by_node
  vars:
    _k8s_tasks: node.yml
    _k8s_hosts: "{{ k8s_plan.control_planes }}"

- name: Reboot the workers
  ansible.builtin.import_role:
    name: portside.k8s.node_by_node
  vars:
    _k8s_tasks: node.yml
    _k8s_hosts: "{{ k8s_plan.workers }}"
    _k8s_at_once: "{{ k8s_plan.rebooted_at_once }}"

- name: Wait until the cluster works
  portside.k8s.cluster_verify:
    nodes: "{{ k8s_plan.members | map('extract', hostvars, ['ansible_facts', 'k8s_node', 'registered_name']) | select }}"
    require_network: "{{ k8s_plan.cluster.cni != 'none' }}"
    http_port: "{{ k8s_plan.cluster.ingress_http_port if k8s_plan.cluster.ingress != 'none' else omit }}"
    https_port: "{{ k8s_plan.cluster.ingress_https_port if k8s_plan.cluster.ingress != 'none' else omit }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true

- name: Summary
  portside.k8s.summary:
  run_once: true
