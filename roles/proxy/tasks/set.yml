---
- name: Set the proxy
  portside.k8s.node_proxy:
    from_plan: true
  register: _k8s_proxy  # if it changes, a dry run fetches with the new settings
