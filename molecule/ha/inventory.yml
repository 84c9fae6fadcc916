---
# The scenario's settings, on top of the lab's.
all:
  vars:
    lab_nodes: [cp1, w1]
    lab_tests: [test_growing.py, test_changing.py, test_losing.py]
    # The cluster is built with one control plane and no stable endpoint.
    portside_control_plane_vip: "{{ '' if groups.control_plane == ['cp1'] else '10.99.0.100' }}"
    portside_apiserver_args: {audit-policy-file: /etc/audit-policy/policy.yml}
    portside_control_plane_files:
      - dest: /etc/audit-policy/policy.yml
        content: |
          apiVersion: audit.k8s.io/v1
          kind: Policy
          rules: [{level: None}]
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
