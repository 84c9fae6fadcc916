---
control_plane:
  hosts:
    cp1: {ansible_host: 192.0.2.11}
    cp2: {ansible_host: 192.0.2.12}
    cp3: {ansible_host: 192.0.2.13}
workers:
  hosts:
    w1: {ansible_host: 192.0.2.21}
    w2: {ansible_host: 192.0.2.22}
all:
  vars:
    ansible_user: ops
    portside_kubernetes_version: 1.36.1

    portside_node_cidrs: [192.0.2.0/24]
    # With a load balancer of your own, set portside_control_plane_endpoint instead.
    portside_control_plane_vip: 192.0.2.100
    portside_cert_sans: [k8s.example.com]
