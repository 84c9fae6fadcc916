---
galaxy_info:
  author: Portside maintainers
  description: Drain and reboot one node after the other.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies:
  - role: portside.k8s.plan
    _k8s_purpose: reboot
