---
galaxy_info:
  author: Portside maintainers
  description: Check each node's way out, and give it its proxy, CAs and download mirrors.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies:
  - role: portside.k8s.plan
