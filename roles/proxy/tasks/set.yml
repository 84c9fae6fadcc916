---
- name: Set the proxy
  portside.k8s.node_proxy:
    from_plan: true
  register: _k8s_proxy  # in a dry run, later steps need to know that it would change
