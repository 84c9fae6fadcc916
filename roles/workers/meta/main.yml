---
galaxy_info:
  author: Portside maintainers
  description: Join the workers that are not in the cluster yet.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies:
  - role: portside.k8s.plan
