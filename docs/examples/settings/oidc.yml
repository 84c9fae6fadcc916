---
portside_apiserver_args:
  oidc-issuer-url: https://login.example.com
  oidc-client-id: kubernetes
  oidc-username-claim: email
  oidc-username-prefix: "oidc:"
  oidc-groups-claim: groups
  oidc-groups-prefix: "oidc:"
  oidc-ca-file: /etc/kubernetes/oidc/ca.crt
portside_control_plane_files:
  - {dest: /etc/kubernetes/oidc/ca.crt, src: files/login-ca.crt}

# If the provider lies beyond the proxy:
portside_http_proxy: http://proxy.example.com:3128
portside_https_proxy: http://proxy.example.com:3128
portside_proxy_components: [apiserver]
portside_proxy_expose_credentials: true   # only if the proxy has a password

portside_manifests:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: developers-view, namespace: default}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
    subjects:
      - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "oidc:developers"}
