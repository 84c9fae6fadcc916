---
# The scenario's settings, on top of the lab's.
all:
  vars:
    lab_nodes: [cp1, w1, w2]
    lab_tests: [test_node_edits.py, test_members.py, test_restores.py, test_resets.py, test_lost_cluster.py]
    portside_kubernetes_version: 1.33.4
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
