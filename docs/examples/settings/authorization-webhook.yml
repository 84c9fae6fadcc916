---
portside_apiserver_args:
  authorization-mode: Node,Webhook,RBAC
  authorization-webhook-version: v1
  authorization-webhook-config-file: /etc/kubernetes/authz/webhook.yaml
portside_control_plane_files:
  - {dest: /etc/kubernetes/authz/ca.crt, src: files/authz-ca.crt}
  - dest: /etc/kubernetes/authz/webhook.yaml
    content:
      apiVersion: v1
      kind: Config
      current-context: authz
      contexts: [{name: authz, context: {cluster: authz}}]
      clusters:
        - name: authz
          cluster:
            server: https://authz.example.com/review
            certificate-authority: /etc/kubernetes/authz/ca.crt
