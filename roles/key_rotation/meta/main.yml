---
galaxy_info:
  author: Portside maintainers
  description: Replace the key that encrypts Secrets.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies:
  - role: portside.k8s.plan
    _k8s_purpose: rotate
