---
- name: Set the proxy
  portside.k8s.node_proxy:
    from_plan: true
