---
galaxy_info:
  author: Portside maintainers
  description: Clear the nodes, and put a backup's data on one control plane.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies:
  - role: portside.k8s.plan
    _k8s_purpose: restore
