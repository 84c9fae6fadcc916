---
- name: Change the node's packages, containerd and kernel settings
  portside.k8s.node_prepare:
    from_plan: true
    checkpoint: true
