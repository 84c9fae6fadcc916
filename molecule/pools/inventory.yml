---
# The scenario's settings, on top of the lab's.
all:
  vars:
    lab_nodes: [cp1, w1, w2]
    lab_tests: [test_pools.py, test_debugging.py, test_reboot.py]
    portside_cni_mtu: 1400
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
workers:
  children:
    web:
      hosts:
        w1:
      vars:
        portside_node_kubelet_config: {maxPods: 60, evictionHard: {memory.available: 150Mi}}
        portside_sysctls: {net.core.somaxconn: 8000}
        portside_packages: [conntrack]
