---
portside_apiserver_args:
  audit-policy-file: /etc/kubernetes/audit/policy.yaml
  audit-log-path: /var/log/kubernetes/audit.log
  audit-log-maxage: 14
portside_control_plane_files:
  - dest: /etc/kubernetes/audit/policy.yaml
    content:
      apiVersion: audit.k8s.io/v1
      kind: Policy
      rules:
        - {level: Metadata, resources: [{group: "", resources: [secrets]}]}
