---
galaxy_info:
  author: Portside maintainers
  description: Apply portside_manifests, and give pods the proxy.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies:
  - role: portside.k8s.plan
