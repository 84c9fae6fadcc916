---
# The scenario's settings, on top of the lab's.
all:
  vars:
    lab_nodes: [cp1, w1, w2]
    lab_tests: [test_cluster.py, test_changes.py, test_application.py, test_rebuild.py]
    portside_no_proxy: >
      localhost, a.example.com, B.Example.com,,
      192.0.2.0/24, 10.0.0.10-10.0.0.50
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
      - apiVersion: v1
        kind: Secret
        metadata: {name: inline, namespace: default}
        stringData: {key: inline-secret-value}
