---
galaxy_info:
  author: Portside maintainers
  description: Take live or dead nodes out of the cluster, and reset those that answer.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies:
  - role: portside.k8s.plan
    _k8s_purpose: remove
