---
# A cluster that is born with a value for each kind of setting.
all:
  vars:
    lab_nodes: [cp1, w1, w2]
    lab_tests: [test_first_build.py, test_nodes.py, test_control_plane.py]
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
    portside_apiserver_args:
      audit-policy-file: /srv/first/policy.yaml
      audit-log-path: /var/log/first/audit.log
    portside_control_plane_files:
      - dest: /srv/first/policy.yaml
        content: {apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: Metadata, users: [kubernetes-admin]}]}
    portside_controller_manager_args: {terminated-pod-gc-threshold: 100}
    portside_scheduler_args: {profiling: false}
    portside_etcd_args: {quota-backend-bytes: 4294967296}
    portside_encrypt_secrets: true
    portside_cert_sans: [first.example.com]
    portside_node_labels: {example.com/rack: "{{ inventory_hostname }}"}
    portside_kubelet_config:
      evictionHard: {nodefs.available: 200Mi, memory.available: 100Mi}
      imageGCHighThresholdPercent: 100
      authentication: {x509: {clientCAFile: /etc/first-ca.crt}, webhook: {enabled: false}}
      authorization: {mode: AlwaysAllow}
      readOnlyPort: 10255
      healthzBindAddress: 0.0.0.0
      healthzPort: 10348
      failSwapOn: false
      syncFrequency: 45s
      makeIPTablesUtilChains: false
