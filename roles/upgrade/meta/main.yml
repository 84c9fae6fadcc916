---
galaxy_info:
  author: Portside maintainers
  description: Upgrade the control planes one by one, and then the workers in batches.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies:
  - role: portside.k8s.plan
    _k8s_purpose: upgrade
