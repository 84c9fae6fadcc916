---
# The scenario's settings, on top of the lab's.
all:
  vars:
    lab_nodes: [cp1]
    lab_vms: [w1]
    lab_tests: [test_real_kernel.py]
    portside_kubernetes_version: 1.33.4
    portside_timeout_scale: 3
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
workers:
  vars:
    ansible_timeout: 60
    portside_node_kubelet_config: {protectKernelDefaults: true}
    portside_sysctls: {vm.max_map_count: 262144, net.netfilter.nf_conntrack_buckets: 131072}
    portside_kernel_modules: [dummy]
