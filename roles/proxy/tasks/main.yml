---
- name: Check the way to what this run must fetch
  portside.k8s.as_planned:
    module: node_diagnose

- name: Set the proxy
  portside.k8s.as_planned:
    module: node_proxy
