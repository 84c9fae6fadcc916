---
all:
  vars:
    lab_nodes: [cp1, w1]
    lab_tests: [test_dual_stack.py, test_own_network.py]
    portside_pod_cidr: [10.244.0.0/16, "fd00:244::/56"]
    portside_service_cidr: 10.112.0.0/12,fd00:112::/112
    portside_kube_proxy_config: {mode: nftables, conntrack: {maxPerCore: 0}}
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
