---
# The scenario's settings, on top of the lab's.
all:
  vars:
    lab_nodes: [cp1, w1, w2]
    lab_tests:
      - test_traffic.py
      - test_network_policies.py
      - test_objects.py
      - test_hosts.py
      - test_kubelet_certificates.py
      - test_full_etcd.py
    portside_control_plane_vip: 10.99.0.100
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
