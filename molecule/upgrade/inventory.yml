---
# The scenario's settings, on top of the lab's.
all:
  vars:
    lab_nodes: [cp1, cp2, cp3, w1, w2]
    lab_tests: [test_upgrade.py]
    portside_kubernetes_version: 1.33.4
    portside_control_plane_vip: 10.99.0.100
    portside_ingress_vip: 10.99.0.101
    portside_node_port_range: 29900-29950,30000-32767
    portside_proxy_components: [apiserver]
    portside_proxy_expose_credentials: true
    portside_encrypt_secrets: true
    portside_apiserver_args: {event-ttl: 2h, audit-policy-file: /etc/audit-policy/policy.yml}
    portside_control_plane_files:
      - dest: /etc/audit-policy/policy.yml
        content: |
          apiVersion: audit.k8s.io/v1
          kind: Policy
          rules: [{level: None}]
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
