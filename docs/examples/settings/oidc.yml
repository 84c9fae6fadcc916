---
portside_apiserver_args:
  oidc-issuer-url: https://login.example.com
  oidc-client-id: kubernetes
  oidc-username-claim: email
  oidc-ca-file: /etc/kubernetes/oidc/ca.crt
portside_control_plane_files:
  - {dest: /etc/kubernetes/oidc/ca.crt, src: files/login-ca.crt}
