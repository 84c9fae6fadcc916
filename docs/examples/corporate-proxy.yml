---
control_plane:
  hosts:
    cp1: {ansible_host: 192.0.2.11}
workers:
  hosts:
    w1: {ansible_host: 192.0.2.21}
    w2: {ansible_host: 192.0.2.22}
all:
  vars:
    ansible_user: ops
    portside_kubernetes_version: 1.36.1

    portside_http_proxy: http://proxy.example.com:3128
    portside_https_proxy: http://proxy.example.com:3129
    portside_proxy_username: 'CORP\svc'
    portside_proxy_password: "{{ vault_proxy_password }}"
    portside_no_proxy: [.corp.example.com, 198.51.100.0/24, 203.0.113.10-203.0.113.50]

    portside_node_address: 192.0.2.0/24
    portside_cert_sans: [k8s.corp.example.com]
    portside_apiserver_args:
      event-ttl: 2h
    portside_manifests:
      - apiVersion: v1
        kind: Namespace
        metadata: {name: shop}
