---
# The scenario's settings, on top of the lab's. tests/test_bare_hosts.py gives the hosts their past.
all:
  vars:
    lab_nodes: [cp1, w1, w2]
    lab_tests: [test_cluster.py]
    portside_control_plane_endpoint: 10.99.0.1:6443
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
