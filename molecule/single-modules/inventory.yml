---
# The scenario's settings, on top of the lab's.
all:
  vars:
    lab_nodes: [cp1, w1, w2]
    lab_tests: [test_cluster.py]
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
