---
- name: Check that each node can reach what it must download
  portside.k8s.node_diagnose:
    from_plan: true
